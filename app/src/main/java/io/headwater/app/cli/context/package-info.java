/**
 * What a subcommand works with: its config, the terminal, and the gateway or else the files of a
 * stopped one. Every call may block the command's thread. A running gateway is always asked first,
 * since it holds the locks.
 */
package io.headwater.app.cli.context;
