package io.headwater.app.config;

import io.headwater.core.forward.ForwardSettings;
import io.headwater.zerobus.ZerobusSettings;

/** One entry of {@code destinations}. */
public sealed interface DestinationConfig {
  String name();

  String type();

  ForwardSettings forwarding();

  /** Whether every row gets all the system columns, as if its route asked for them. */
  boolean systemColumns();

  /** DuckDB, in the data directory. */
  record Local(String name, ForwardSettings forwarding, boolean systemColumns)
      implements DestinationConfig {
    public Local(String name, ForwardSettings forwarding) {
      this(name, forwarding, false);
    }

    @Override
    public String type() {
      return "local";
    }
  }

  /** Databricks Zerobus. */
  record Zerobus(
      String name, ForwardSettings forwarding, boolean systemColumns, ZerobusSettings settings)
      implements DestinationConfig {
    @Override
    public String type() {
      return "zerobus";
    }
  }
}
