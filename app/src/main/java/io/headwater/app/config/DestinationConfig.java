package io.headwater.app.config;

import io.headwater.bigquery.BigQuerySettings;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.SystemColumn;
import io.headwater.local.LocalLimits;
import io.headwater.zerobus.ZerobusSettings;
import java.util.Set;

/** One entry of {@code destinations}. */
public sealed interface DestinationConfig {
  String name();

  String type();

  ForwardSettings forwarding();

  /** The system columns that every row gets, as if its route asked for them. */
  Set<SystemColumn> systemColumns();

  /** DuckDB, in the data directory. */
  record Local(
      String name, ForwardSettings forwarding, Set<SystemColumn> systemColumns, LocalLimits limits)
      implements DestinationConfig {
    public Local(String name, ForwardSettings forwarding) {
      this(name, forwarding, Set.of(), LocalLimits.NONE);
    }

    @Override
    public String type() {
      return "local";
    }
  }

  /** Google BigQuery. */
  record BigQuery(
      String name,
      ForwardSettings forwarding,
      Set<SystemColumn> systemColumns,
      BigQuerySettings settings)
      implements DestinationConfig {
    @Override
    public String type() {
      return "bigquery";
    }
  }

  /** Databricks Zerobus. */
  record Zerobus(
      String name,
      ForwardSettings forwarding,
      Set<SystemColumn> systemColumns,
      ZerobusSettings settings)
      implements DestinationConfig {
    @Override
    public String type() {
      return "zerobus";
    }
  }
}
