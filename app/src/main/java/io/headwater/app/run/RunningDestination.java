package io.headwater.app.run;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.ReplaceableDestination;
import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A destination of a running gateway, with its forwarder and its account of the uplink. */
public final class RunningDestination {
  private final ReplaceableDestination destination;
  private final Forwarder forwarder;
  private final UplinkAccount uplink;

  /** The context from the start: a replacement must keep its forwarder's link and timeouts. */
  private final DestinationContext context;

  private volatile DestinationConfig config;

  /** Starts nothing, and contacts nobody. */
  RunningDestination(
      DestinationConfig target, OpenStore store, ClockHistory clock, ForwardObserver observer)
      throws IOException {
    RocksQueue queue = store.queue();
    String name = target.name();
    ForwardSettings forwarding = target.forwarding();
    this.config = target;
    this.uplink =
        new UplinkAccount(
            name, target.monthlyBudgetBytes(), forwarding.flushPeriod(), queue, store.clock());
    long quota = store.config().queue().maxBytes();
    QueueView view = new QueueView(quota, queue::usedBytes, table -> queue.progress(name, table));
    this.context = new DestinationContext(forwarding, System.getenv(), store.clock(), uplink, view);
    this.destination = new ReplaceableDestination(target.settings().create(context));
    GatewayIdentity identity =
        new GatewayIdentity(store.config().gatewayId(), queue::id, target.systemColumns());
    RowMaker rowMaker =
        new RowMaker(store.shaper(), clock, identity, destination.traits().timeColumn());
    this.forwarder =
        new Forwarder(name, destination, forwarding, queue, rowMaker, uplink, observer);
  }

  public String name() {
    return config.name();
  }

  public ReplaceableDestination destination() {
    return destination;
  }

  /** The destination as a local database, or null if its rows leave this machine. */
  public @Nullable LocalDatabase local() {
    return destination.current() instanceof LocalDatabase local ? local : null;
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

  /** Prepares a new secret or address for later streams, or new limits for a local database. */
  PreparedChange prepare(DestinationConfig next) throws IOException {
    if (next.equals(config)) {
      return PreparedChange.NONE;
    }
    LocalDatabase local = local();
    boolean staysOpen = local != null || next.settings().equals(config.settings());
    Destination replacement = staysOpen ? null : next.settings().create(context);
    return new PreparedChange() {
      @Override
      public void apply() {
        if (replacement != null) {
          destination.replace(replacement);
        } else if (local != null && next.settings() instanceof LocalDatabaseSettings settings) {
          local.setLimits(settings.limits());
        }
        uplink.setBudget(next.monthlyBudgetBytes());
        config = next;
      }

      @Override
      public void discard() {
        if (replacement != null) {
          replacement.close();
        }
      }
    };
  }
}
