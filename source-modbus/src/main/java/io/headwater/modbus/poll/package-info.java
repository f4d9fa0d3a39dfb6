/**
 * Polls devices and stores their records. Each {@link io.headwater.modbus.poll.Line} has one
 * thread, which runs the polls of all its sources in turn and owns their state.
 */
package io.headwater.modbus.poll;
