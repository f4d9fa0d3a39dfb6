package io.headwater.modbus;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import io.headwater.core.source.SourceType;
import io.headwater.core.source.SourcesReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads sources from YAML, with the gateway's own readers. */
final class Sources {
  private Sources() {}

  static List<ModbusConfig> read(String yaml) throws ConfigException {
    SourceType type = new ModbusSourceType();
    Section root = new ConfigFile(Path.of("test.yaml"), Map.of()).parse(yaml);
    List<SourceType.SourceEntry> entries = SourcesReader.read(root, List.of(type), Path.of("data"));
    return type
        .read(new SourceType.Input(root, "gateway", List.of(), entries))
        .connectors()
        .stream()
        .map(ModbusConfig.class::cast)
        .toList();
  }

  /** A source named plc, with these keys beside its type and URL. */
  static ModbusConfig one(String url, String keys) throws ConfigException {
    return read("sources: {plc: {type: modbus, url: \"" + url + "\", " + keys + "}}").get(0);
  }
}
