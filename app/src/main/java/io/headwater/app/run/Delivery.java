package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.bigquery.BigQueryDestination;
import io.headwater.core.destination.Destination;
import io.headwater.core.fit.ClockHistory;
import io.headwater.core.fit.Identity;
import io.headwater.core.fit.MachineClock;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.shape.Shaper;
import io.headwater.local.LocalDestination;
import io.headwater.storage.RocksQueue;
import io.headwater.zerobus.ZerobusDestination;
import java.io.IOException;
import java.time.Duration;

/** A destination and the forwarder that feeds it. */
public record Delivery(Destination destination, Forwarder forwarder) {
  /** Starts nothing, and contacts nobody. */
  static Delivery create(Config config, RocksQueue queue, Shaper shaper) throws IOException {
    DestinationConfig target = config.destination();
    Destination destination = destination(target, config);
    RowMaker rowMaker =
        new RowMaker(
            shaper,
            ClockHistory.open(MachineClock.system(), queue),
            new Identity(config.gatewayId(), queue::id, target.systemColumns()),
            destination.encoding());
    return new Delivery(
        destination,
        new Forwarder(target.name(), destination, target.forwarding(), queue, rowMaker));
  }

  private static Destination destination(DestinationConfig target, Config config)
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
