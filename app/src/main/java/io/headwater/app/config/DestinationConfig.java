package io.headwater.app.config;

import io.headwater.core.forward.ForwardSettings;
import io.headwater.zerobus.ZerobusSettings;

/** One entry of {@code destinations}. */
public sealed interface DestinationConfig {
  String name();

  String type();

  ForwardSettings forwarding();

  /** DuckDB, in the data directory. */
  record Local(String name, ForwardSettings forwarding) implements DestinationConfig {
    @Override
    public String type() {
      return "local";
    }
  }

  /** Databricks Zerobus. */
  record Zerobus(String name, ForwardSettings forwarding, ZerobusSettings settings)
      implements DestinationConfig {
    @Override
    public String type() {
      return "zerobus";
    }
  }
}
