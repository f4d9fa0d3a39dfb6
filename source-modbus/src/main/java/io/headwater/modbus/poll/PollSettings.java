package io.headwater.modbus.poll;

import io.headwater.modbus.link.Unit;
import io.headwater.modbus.point.Point;
import java.time.Duration;
import java.util.List;

/**
 * What one source reads, and how often.
 *
 * @param maxRegisters the most that one request may read
 */
public record PollSettings(Unit unit, Duration every, int maxRegisters, List<Point> points) {}
