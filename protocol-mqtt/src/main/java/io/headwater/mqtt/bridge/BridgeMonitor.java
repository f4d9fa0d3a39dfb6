package io.headwater.mqtt.bridge;

import com.google.common.util.concurrent.RateLimiter;
import io.headwater.core.status.ConnectorStatus;
import io.headwater.core.status.ConnectorStatus.State;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a bridge's health, and logs its changes. Thread-safe. */
final class BridgeMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(Bridge.class);

  /** See {@link ConnectorStatus}. */
  enum Count {
    STORED,
    DEAD_LETTERS,
    IGNORED,
    DROPPED,
    STRAY,
    CONNECTIONS,
    SESSIONS_LOST
  }

  private final BridgeSettings settings;
  private final Map<Count, Long> counts = new EnumMap<>(Count.class);
  private final Map<Enum<?>, RateLimiter> logRates = new HashMap<>();
  private State connectionState = State.CONNECTING;
  private BridgeProblem connectionProblem = BridgeProblem.NONE;
  private @Nullable BridgeProblem blockedBy;
  private boolean blockLogged;
  private BridgeProblem last = BridgeProblem.NONE;

  BridgeMonitor(BridgeSettings settings) {
    this.settings = settings;
  }

  synchronized void setState(State state, BridgeProblem problem) {
    if (state == connectionState && problem.equals(connectionProblem)) {
      return;
    }
    connectionState = state;
    connectionProblem = problem;
    if (!problem.equals(BridgeProblem.NONE)) {
      warn("is " + state.label(), problem);
    } else if (state == State.CONNECTED) {
      LOG.info("Bridge is connected: bridge={} broker={}", settings.name(), settings.broker());
    }
  }

  /** A queue that hovers at its limit blocks and unblocks all the time. */
  synchronized void blocked(BridgeProblem problem) {
    last = problem;
    if (!blockLogged && isDue(State.BLOCKED)) {
      blockLogged = true;
      warn("is blocked", problem);
    }
    blockedBy = problem;
  }

  synchronized void unblocked() {
    if (blockLogged) {
      LOG.info("Bridge is storing again: bridge={}", settings.name());
    }
    blockLogged = false;
    blockedBy = null;
  }

  synchronized void count(Count count) {
    counts.merge(count, 1L, Long::sum);
  }

  /** Counts an event that publishers can repeat at will, so each kind is logged once a minute. */
  synchronized void count(Count count, BridgeProblem problem) {
    count(count);
    last = problem;
    if (isDue(count)) {
      warn("has a problem", problem);
    }
  }

  synchronized ConnectorStatus health() {
    BridgeProblem shown =
        Objects.requireNonNullElse(
            blockedBy, connectionProblem.equals(BridgeProblem.NONE) ? last : connectionProblem);
    return new ConnectorStatus(
        settings.name(),
        settings.broker().toString(),
        blockedBy == null ? connectionState : State.BLOCKED,
        shown.error(),
        shown.advice(),
        get(Count.STORED),
        get(Count.DEAD_LETTERS),
        get(Count.IGNORED),
        get(Count.DROPPED),
        get(Count.STRAY),
        get(Count.CONNECTIONS),
        get(Count.SESSIONS_LOST));
  }

  private boolean isDue(Enum<?> kind) {
    return logRates.computeIfAbsent(kind, first -> RateLimiter.create(1 / 60.0)).tryAcquire();
  }

  private long get(Count count) {
    return counts.getOrDefault(count, 0L);
  }

  private void warn(String what, BridgeProblem problem) {
    last = problem;
    LOG.warn(
        "Bridge {}: bridge={} broker={}: {}. {}",
        what,
        settings.name(),
        settings.broker(),
        problem.error(),
        problem.advice());
  }
}
