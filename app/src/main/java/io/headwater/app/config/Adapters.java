package io.headwater.app.config;

import io.headwater.bigquery.BigQueryDestinationType;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.local.LocalDestinationType;
import io.headwater.zerobus.ZerobusDestinationType;
import java.util.List;

/** The lists of adapters. No other class of this module names one. */
public final class Adapters {
  /** The first is the default of {@code table ddl}. */
  public static final List<DestinationType> DESTINATIONS =
      List.of(
          new ZerobusDestinationType(), new BigQueryDestinationType(), new LocalDestinationType());

  private Adapters() {}
}
