package io.headwater.modbus.link;

import java.time.Duration;

/**
 * One device on a line.
 *
 * @param timeout how long it may take to answer
 * @param pause how long the line must rest before and after each of its requests
 */
public record Unit(int id, Duration timeout, Duration pause) {}
