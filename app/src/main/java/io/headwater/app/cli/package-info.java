/**
 * The {@code headwater} command, with a package below for each group of subcommands. A command runs
 * on the main thread and may block. It escapes a sender's text before it prints it.
 */
package io.headwater.app.cli;
