package io.headwater.core.source.plant;

import com.google.common.util.concurrent.AtomicLongMap;
import io.headwater.core.clock.LogThrottle;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.SourceStatus.PointFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a source's status, and logs its changes. Thread-safe. */
public final class SourceMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(SourceMonitor.class);

  /** See {@link SourceStatus}. */
  public enum Count {
    STORED,
    DEAD_LETTERS,
    IGNORED,
    DROPPED,
    GAPS,
    OVERFLOWS,
    CONNECTIONS
  }

  private static final SourceProblem DROPPING =
      new SourceProblem(
          Verdict.Dropped.why().reason(), "Readings are dropped and counted until there is room.");

  private final PlantSourceConfig source;
  private final AtomicLongMap<Count> counts = AtomicLongMap.create();

  /** A loose cable changes the state at every poll, so each state is logged once a minute. */
  private final LogThrottle logs = new LogThrottle(Integer.MAX_VALUE, Duration.ofMinutes(1));

  private State linkState = State.CONNECTING;
  private SourceProblem linkProblem = SourceProblem.NONE;
  private SourceProblem pointsProblem = SourceProblem.NONE;
  private @Nullable SourceProblem blockedBy;

  /** Whether {@code drop_new} has dropped a record, and none has been stored since. */
  private boolean isDropping;

  private SourceProblem last = SourceProblem.NONE;
  private int failingPoints;
  private List<PointFailure> failures = List.of();
  private State loggedState = State.CONNECTING;
  private SourceProblem loggedProblem = SourceProblem.NONE;

  public SourceMonitor(PlantSourceConfig source) {
    this.source = source;
  }

  /** The peer answers. Call it as often as is handy. */
  public synchronized void connected() {
    if (linkState != State.CONNECTED) {
      counts.incrementAndGet(Count.CONNECTIONS);
    }
    linkState = State.CONNECTED;
    logChange();
  }

  public synchronized void disconnected(SourceProblem problem) {
    linkState = State.DISCONNECTED;
    linkProblem = problem;
    last = problem;
    logChange();
  }

  /** Replaces the points that cannot be read, by name. With any, a connected source is degraded. */
  public synchronized void setFailing(Map<String, SourceProblem> points) {
    failingPoints = points.size();
    failures =
        points.entrySet().stream()
            .limit(SourceStatus.MAX_FAILURES)
            .map(point -> new PointFailure(point.getKey(), point.getValue().error()))
            .toList();
    if (!failures.isEmpty()) {
      PointFailure first = failures.get(0);
      String others = failingPoints == 1 ? "" : " and " + (failingPoints - 1) + " more";
      pointsProblem =
          new SourceProblem(
              first.point() + others + " cannot be read: " + first.error(),
              points.values().iterator().next().advice());
      last = pointsProblem;
    }
    logChange();
  }

  /**
   * The queue refuses records for now.
   *
   * @param consequence what becomes of the readings meanwhile, as a sentence
   */
  public synchronized void blocked(Refusal why, String consequence) {
    blockedBy = new SourceProblem(why.reason(), consequence);
    last = blockedBy;
    logChange();
  }

  public synchronized void unblocked() {
    blockedBy = null;
    logChange();
  }

  public void count(Count count, long times) {
    counts.addAndGet(count, times);
  }

  /** Counts a loss that leaves the state as it is, and keeps its cause as the latest problem. */
  public synchronized void count(Count count, long times, SourceProblem problem) {
    count(count, times);
    last = problem;
    if (logs.allows(count)) {
      warn("has a problem", problem);
    }
  }

  /** Counts a message of so many records by its verdict, once its commit has succeeded. */
  public void count(Verdict verdict, int records) {
    if (verdict instanceof Verdict.Accepted accepted) {
      count(Count.STORED, Math.min(records, accepted.records()));
      count(Count.IGNORED, Math.max(0, records - accepted.records()));
      setDropping(false);
    } else if (verdict instanceof Verdict.Dropped) {
      setDropping(true);
      count(Count.DROPPED, records);
    } else if (verdict instanceof Verdict.DeadLettered kept) {
      setDropping(false);
      String advice = "`headwater dead-letters list` shows them.";
      count(Count.DEAD_LETTERS, records, new SourceProblem(kept.why().reason(), advice));
    } else if (verdict instanceof Verdict.Refused refused) {
      count(Count.DROPPED, records, new SourceProblem(refused.why().reason(), ""));
    } else {
      count(Count.IGNORED, records);
    }
  }

  public synchronized SourceStatus status() {
    SourceProblem shown = problem();
    return new SourceStatus(
        source.name(),
        source.kind(),
        source.peer(),
        state(),
        shown.error(),
        shown.advice(),
        counts.get(Count.STORED),
        counts.get(Count.DEAD_LETTERS),
        counts.get(Count.IGNORED),
        counts.get(Count.DROPPED),
        counts.get(Count.GAPS),
        counts.get(Count.OVERFLOWS),
        counts.get(Count.CONNECTIONS),
        failingPoints,
        failures);
  }

  private synchronized void setDropping(boolean drops) {
    if (drops) {
      last = DROPPING;
    }
    if (drops != isDropping) {
      isDropping = drops;
      logChange();
    }
  }

  private State state() {
    if (linkState != State.CONNECTED) {
      return linkState;
    }
    if (blockedBy != null || isDropping) {
      return State.BLOCKED;
    }
    return failingPoints > 0 ? State.DEGRADED : State.CONNECTED;
  }

  private SourceProblem problem() {
    if (linkState == State.DISCONNECTED) {
      return linkProblem;
    }
    if (blockedBy != null) {
      return blockedBy;
    }
    if (isDropping) {
      return DROPPING;
    }
    return failingPoints > 0 ? pointsProblem : last;
  }

  private void logChange() {
    State state = state();
    SourceProblem problem = state == State.CONNECTED ? SourceProblem.NONE : problem();
    boolean isLogged = state == loggedState && problem.equals(loggedProblem);
    if (isLogged || state == State.CONNECTING || !logs.allows(state)) {
      return;
    }
    loggedState = state;
    loggedProblem = problem;
    if (state == State.CONNECTED) {
      LOG.info("Source is connected: source={} url={}", source.name(), source.peer());
    } else {
      warn("is " + state.label(), problem);
    }
  }

  private void warn(String what, SourceProblem problem) {
    LOG.warn(
        "Source {}: source={} url={}: {}. {}",
        what,
        source.name(),
        source.peer(),
        problem.error(),
        problem.advice());
  }
}
