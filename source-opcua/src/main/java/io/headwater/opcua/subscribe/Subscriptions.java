package io.headwater.opcua.subscribe;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import io.headwater.core.clock.MachineClock;
import io.headwater.opcua.config.OpcUaSettings;
import io.headwater.opcua.session.Session;
import java.time.Duration;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.UaServiceFaultException;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned;
import org.eclipse.milo.opcua.stack.core.types.structured.CreateSubscriptionRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CreateSubscriptionResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.DeleteSubscriptionsRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.DeleteSubscriptionsResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.ModifySubscriptionRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.ModifySubscriptionResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.SetPublishingModeRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.SetPublishingModeResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.TransferSubscriptionsRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.TransferSubscriptionsResponse;

/** A source's subscriptions in one session. It has several only if the server limits their size. */
final class Subscriptions {
  /** The server is asked for at most this many changes in a message, which is one commit. */
  private static final int CHANGES_PER_MESSAGE = 2000;

  private static final Duration STAY_SHRUNK = Duration.ofMinutes(1);
  private static final long LONGEST_KEEP_ALIVE_MILLIS = Duration.ofHours(2).toMillis();

  private final Session session;
  private final SourceState state;
  private final MachineClock clock;
  private final Duration timeout;
  private final double intervalMillis;
  private final UInteger keepAliveCount;
  private final UInteger lifetimeCount;
  private int changesPerMessage = CHANGES_PER_MESSAGE;
  private long shrunkAtNanos;
  private long keepAliveMillis;

  Subscriptions(Session session, OpcUaSettings settings, SourceState state, MachineClock clock) {
    long interval = settings.publishEvery().toMillis();
    long keepAlive = Math.max(1, settings.timeout().toMillis() / interval);
    this.session = session;
    this.state = state;
    this.clock = clock;
    this.timeout = settings.timeout();
    this.intervalMillis = (double) interval;
    this.keepAliveCount = uint(keepAlive);
    this.lifetimeCount = uint(Math.max(3 * keepAlive, settings.lifetime().toMillis() / interval));
  }

  /** Takes back the subscriptions that the server still has, and returns whether that is all. */
  boolean recover() throws UaException {
    long start = session.readStartTime();
    // After a restart, the server may have given the same id to another client.
    boolean isSameRun = session.isResumed() || start == state.serverStart();
    boolean isWhole = true;
    for (long id : state.subscriptionIds()) {
      if (!(session.isResumed() && modify(id)) && !(isSameRun && transfer(id))) {
        state.removeSubscription(id);
        isWhole = false;
      }
    }
    state.setServerStart(start);
    return isWhole;
  }

  /** Even one with no items brings keep-alives, which show that the link works. */
  void ensureOne() throws UaException {
    if (state.subscriptionIds().isEmpty()) {
      create();
    }
  }

  long create() throws UaException {
    CreateSubscriptionResponse reply =
        session.call(
            CreateSubscriptionResponse.class,
            header ->
                new CreateSubscriptionRequest(
                    header,
                    intervalMillis,
                    lifetimeCount,
                    keepAliveCount,
                    uint(changesPerMessage),
                    true,
                    UByte.MIN));
    noteKeepAlive(reply.getRevisedPublishingInterval(), reply.getRevisedMaxKeepAliveCount());
    state.setLastSequence(reply.getSubscriptionId().longValue(), 0);
    return reply.getSubscriptionId().longValue();
  }

  /** Deletes it from the server, if that has it, and forgets its items. */
  void delete(long id) throws UaException {
    session.call(
        DeleteSubscriptionsResponse.class,
        header -> new DeleteSubscriptionsRequest(header, new UInteger[] {uint(id)}));
    state.removeSubscription(id);
  }

  /** Keeps the session and the subscriptions alive while no message is asked for. */
  void keepAlive() throws UaException {
    UInteger[] ids = state.subscriptionIds().stream().map(Unsigned::uint).toArray(UInteger[]::new);
    if (ids.length > 0) {
      session.call(
          SetPublishingModeResponse.class,
          header -> new SetPublishingModeRequest(header, true, ids));
    }
  }

  /** Asks for messages with half as many changes as this one, which was too large. */
  void shrinkMessages(int changes) throws UaException {
    shrunkAtNanos = clock.nanos();
    limitMessages(Math.max(1, Math.min(changes, changesPerMessage) / 2));
  }

  /** Asks for twice as many if this small message was full. Each one costs a sync. */
  void growMessages(int changes) throws UaException {
    if (changesPerMessage < CHANGES_PER_MESSAGE
        && changes >= changesPerMessage
        && clock.nanos() - shrunkAtNanos > STAY_SHRUNK.toNanos()) {
      limitMessages(Math.min(CHANGES_PER_MESSAGE, 2 * changesPerMessage));
    }
  }

  /** The longest that a live server stays silent. */
  Duration silenceLimit() {
    return timeout.plusMillis(keepAliveMillis);
  }

  private void limitMessages(int changes) throws UaException {
    changesPerMessage = changes;
    for (long id : state.subscriptionIds()) {
      modify(id);
    }
  }

  /** Returns false if the session has no such subscription. */
  private boolean modify(long id) throws UaException {
    try {
      ModifySubscriptionResponse reply =
          session.call(
              ModifySubscriptionResponse.class,
              header ->
                  new ModifySubscriptionRequest(
                      header,
                      uint(id),
                      intervalMillis,
                      lifetimeCount,
                      keepAliveCount,
                      uint(changesPerMessage),
                      UByte.MIN));
      noteKeepAlive(reply.getRevisedPublishingInterval(), reply.getRevisedMaxKeepAliveCount());
      return true;
    } catch (UaServiceFaultException e) {
      if (e.getStatusCode().value() == StatusCodes.Bad_SubscriptionIdInvalid) {
        return false;
      }
      throw e;
    }
  }

  private boolean transfer(long id) throws UaException {
    try {
      // No initial values: they would repeat rows that are stored.
      session.call(
          TransferSubscriptionsResponse.class,
          header -> new TransferSubscriptionsRequest(header, new UInteger[] {uint(id)}, false));
    } catch (UaServiceFaultException unsupported) {
      // Servers refuse in many ways. The next request shows whether the session has it.
    }
    return modify(id);
  }

  private void noteKeepAlive(double revisedIntervalMillis, UInteger count) {
    long millis = (long) (revisedIntervalMillis * count.doubleValue());
    keepAliveMillis = Math.max(keepAliveMillis, Math.min(millis, LONGEST_KEEP_ALIVE_MILLIS));
  }
}
