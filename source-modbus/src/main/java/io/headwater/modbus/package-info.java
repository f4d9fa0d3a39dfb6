/**
 * The Modbus source as the gateway sees it: its config, its connector, and its part of {@code check
 * --connect} and {@code browse}. It sends only the four functions that read. Polls run on their
 * line's thread, and commands on the main one.
 */
package io.headwater.modbus;
