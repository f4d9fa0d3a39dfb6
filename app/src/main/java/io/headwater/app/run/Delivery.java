package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.bigquery.BigQueryDestination;
import io.headwater.core.destination.Destination;
import io.headwater.core.fit.ClockHistory;
import io.headwater.core.fit.Identity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.local.LocalDestination;
import io.headwater.storage.RocksQueue;
import io.headwater.zerobus.ZerobusDestination;
import java.io.IOException;
import java.time.Duration;

/** A destination and the forwarder that feeds it. */
public record Delivery(DestinationConfig config, Destination destination, Forwarder forwarder) {
  /** Starts nothing, and contacts nobody. */
  static Delivery create(DestinationConfig target, Core core, ClockHistory clock)
      throws IOException {
    Config config = core.config();
    RocksQueue queue = core.queue();
    Destination destination = destination(config, target);
    RowMaker rowMaker =
        new RowMaker(
            core.shaper(),
            clock,
            new Identity(config.gatewayId(), queue::id, target.systemColumns()),
            destination.encoding());
    return new Delivery(
        target,
        destination,
        new Forwarder(target.name(), destination, target.forwarding(), queue, rowMaker));
  }

  /** The caller closes it. */
  public static Destination destination(Config config, DestinationConfig target)
      throws IOException {
    Duration timeout = target.forwarding().connectTimeout();
    if (target instanceof DestinationConfig.Zerobus zerobus) {
      return new ZerobusDestination(zerobus.settings(), timeout);
    }
    if (target instanceof DestinationConfig.BigQuery bigQuery) {
      return new BigQueryDestination(bigQuery.settings(), timeout, System.getenv());
    }
    return new LocalDestination(config.localDir());
  }
}
