/**
 * Carries one read at a time over TCP or a serial port, and returns only the reply to that read.
 * Calls block, and one thread at a time makes them. Netty's thread runs only {@link
 * io.headwater.modbus.link.ReplyFilter}.
 */
package io.headwater.modbus.link;
