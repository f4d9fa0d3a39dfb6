package io.headwater.modbus;

import static io.headwater.core.config.ValueParsers.duration;
import static io.headwater.core.config.ValueParsers.integer;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceType;
import io.headwater.modbus.link.Endpoint;
import io.headwater.modbus.link.Unit;
import io.headwater.modbus.point.Area;
import io.headwater.modbus.point.Point;
import io.headwater.modbus.point.PointsReader;
import io.headwater.modbus.poll.PollSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The entries of {@code sources} that poll a Modbus device. */
public final class ModbusSourceType implements SourceType {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
  private static final List<String> KEYS =
      List.of(
          "type",
          "url",
          "unit",
          "every",
          "timeout",
          "pause",
          "max_registers",
          "literal_addresses",
          "points");

  private record Sources(List<ConnectorConfig> connectors) implements SourceConfig {}

  @Override
  public String entryType() {
    return ModbusConfig.TYPE;
  }

  @Override
  public SourceConfig read(Input input) throws ConfigException {
    List<ConnectorConfig> sources = new ArrayList<>();
    Map<Path, ModbusConfig> firstOnPort = new HashMap<>();
    for (SourceEntry entry : input.sources()) {
      ModbusConfig source = read(entry.name(), entry.section().allow(KEYS));
      if (source.endpoint() instanceof Endpoint.Serial serial) {
        ModbusConfig first = firstOnPort.putIfAbsent(serial.device(), source);
        if (first != null && !first.endpoint().equals(serial)) {
          String problem = "a serial port has one set of settings, and the source %s has %s";
          throw entry.section().error("url", problem.formatted(first.name(), first.peer()));
        }
      }
      sources.add(source);
    }
    return new Sources(List.copyOf(sources));
  }

  private static ModbusConfig read(String name, Section source) throws ConfigException {
    Endpoint endpoint = source.require("url", Endpoint::parse);
    // On a serial line, 0 addresses all units, and none answers.
    int lowestUnit = endpoint instanceof Endpoint.Serial ? 1 : 0;
    Unit unit =
        new Unit(
            source.get("unit", integer(lowestUnit, 255), 1),
            source.get("timeout", duration(10, LONGEST_WAIT), Duration.ofSeconds(1)),
            source.get("pause", duration(0, LONGEST_WAIT), Duration.ZERO));
    Duration every = source.get("every", duration(10), Duration.ofSeconds(1));
    int maxRegisters =
        source.get("max_registers", integer(1, Area.MAX_REGISTERS), Area.MAX_REGISTERS);
    boolean isLiteral = source.get("literal_addresses", ValueParsers::bool, false);
    List<Point> points = new PointsReader(isLiteral, maxRegisters).read(source);
    return new ModbusConfig(name, endpoint, new PollSettings(unit, every, maxRegisters, points));
  }
}
