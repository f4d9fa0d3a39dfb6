/**
 * The commands on the backlog and the dead letters, whether the gateway runs or not. They block the
 * main thread, and ask before they discard a record.
 */
package io.headwater.app.cli.store;
