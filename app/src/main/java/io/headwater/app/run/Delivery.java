package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.bigquery.BigQueryDestination;
import io.headwater.bigquery.LinkSettings;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.ReplaceableDestination;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.local.LocalDestination;
import io.headwater.local.QueueSpace;
import io.headwater.storage.RocksQueue;
import io.headwater.zerobus.MeteredZerobus;
import io.headwater.zerobus.ZerobusDestination;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A destination and the forwarder that feeds it. */
public final class Delivery {
  private final ReplaceableDestination destination;
  private final Forwarder forwarder;
  private final UplinkAccount uplink;

  /** As at the start. A destination must keep to the link and the timeouts of its forwarder. */
  private final ForwardSettings forwarding;

  private volatile DestinationConfig config;

  /** Starts nothing, and contacts nobody. */
  Delivery(DestinationConfig target, Core core, ClockHistory clock) throws IOException {
    RocksQueue queue = core.queue();
    this.config = target;
    this.forwarding = target.forwarding();
    this.destination =
        new ReplaceableDestination(
            target instanceof DestinationConfig.Local settings
                ? new LocalDestination(
                    core.config().localDir(),
                    settings.limits(),
                    new QueueSpace(core.config().queue().maxBytes(), queue::usedBytes),
                    core.clock())
                : destination(core.config(), target));
    this.uplink =
        UplinkAccount.open(
            target.name(),
            target.forwarding().uplink().monthlyBytes(),
            target.forwarding().flushPeriod(),
            queue,
            core.clock());
    destination.setMeter(uplink);
    GatewayIdentity identity =
        new GatewayIdentity(core.config().gatewayId(), queue::id, target.systemColumns());
    RowMaker rowMaker = new RowMaker(core.shaper(), clock, identity, destination.encoding());
    this.forwarder =
        new Forwarder(target.name(), destination, target.forwarding(), queue, rowMaker);
    forwarder.keepWithin(uplink);
  }

  /** The caller closes it. */
  public static Destination destination(Config config, DestinationConfig target)
      throws IOException {
    return destination(config, target, target.forwarding());
  }

  private static Destination destination(
      Config config, DestinationConfig target, ForwardSettings forwarding) throws IOException {
    Duration timeout = forwarding.connectTimeout();
    if (target instanceof DestinationConfig.Zerobus zerobus) {
      return forwarding.uplink().metered()
          ? new MeteredZerobus(
              zerobus.settings(), timeout, forwarding.ackTimeout(), System.getenv())
          : new ZerobusDestination(zerobus.settings(), timeout);
    }
    if (target instanceof DestinationConfig.BigQuery bigQuery) {
      return new BigQueryDestination(
          bigQuery.settings(), LinkSettings.of(forwarding), System.getenv());
    }
    return new LocalDestination(config.localDir());
  }

  public ReplaceableDestination destination() {
    return destination;
  }

  /** Null for any other type. */
  public @Nullable LocalDestination local() {
    return destination.current() instanceof LocalDestination local ? local : null;
  }

  public DestinationConfig config() {
    return config;
  }

  public Forwarder forwarder() {
    return forwarder;
  }

  public UplinkAccount uplink() {
    return uplink;
  }

  /** Once applied, later streams open with a changed secret or address, or new limits hold. */
  PreparedChange prepare(Config gateway, DestinationConfig next) throws IOException {
    if (next.equals(config)) {
      return PreparedChange.NONE;
    }
    LocalDestination local = local();
    if (local != null && next instanceof DestinationConfig.Local settings) {
      return () -> {
        local.setLimits(settings.limits());
        config = next;
      };
    }
    Destination replacement = destination(gateway, next, forwarding);
    return new PreparedChange() {
      @Override
      public void apply() {
        destination.replace(replacement);
        uplink.setBudget(next.forwarding().uplink().monthlyBytes());
        config = next;
      }

      @Override
      public void discard() {
        replacement.close();
      }
    };
  }
}
