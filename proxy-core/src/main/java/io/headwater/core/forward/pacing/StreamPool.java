package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.Lane;
import io.headwater.core.forward.badrows.SuspectStream;
import io.headwater.core.forward.priority.FairLaneQueue;
import io.headwater.core.model.Priority;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Shares out a destination's streams among the lanes, in turn and by priority. */
public final class StreamPool {
  private static final int CROWDED_STREAMS = 32;

  /** The least flush period with more streams than that, or while tables take turns. */
  private static final long CROWDED_FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** More urgent opens at once would slow each other as any others do. */
  private static final int MOST_URGENT_OPENS = 2;

  private final int maxStreams;
  private final OpenLimiter opens;
  private final Pacer pacer;
  private final DeadlineTimer alarm;
  private final Set<Lane> holders = new LinkedHashSet<>();
  private final Set<Lane> yielding = new HashSet<>();
  private final Set<SuspectStream> spares = new HashSet<>();
  private final Set<Lane> urgentOpens = new HashSet<>();
  private final FairLaneQueue waiting = new FairLaneQueue();

  public StreamPool(int maxStreams, OpenLimiter opens, Pacer pacer, Scheduler scheduler) {
    this.maxStreams = maxStreams;
    this.opens = opens;
    this.pacer = pacer;
    this.alarm = new DeadlineTimer(scheduler, this::admit);
  }

  /** Calls {@link Lane#open} when it is the lane's turn. Call it again if its priority changes. */
  public void requestStream(Lane lane) {
    if (!waiting.place(lane)) {
      return;
    }
    admit();
    if (needsAStream() || isHighKeptOut()) {
      List.copyOf(holders).forEach(Lane::step);
    }
  }

  public void schemaKnown(Lane lane) {
    opens.schemaKnown(lane);
  }

  public void opened(Lane lane) {
    endOpen(lane);
    admit();
  }

  public void releaseStream(Lane lane) {
    endOpen(lane);
    holders.remove(lane);
    yielding.remove(lane);
    admit();
  }

  /** Gives a place to a spare stream, if one is free and no lane waits. */
  public boolean lend(SuspectStream spare) {
    if (waiting.size() > 0 || !hasAPlace() || !opens.admits(pacer, alarm)) {
      return false;
    }
    spares.add(spare);
    opens.started(spare, pacer);
    return true;
  }

  public void opened(SuspectStream spare) {
    opens.ended(spare);
    admit();
  }

  public void takeBack(SuspectStream spare) {
    opens.ended(spare);
    spares.remove(spare);
    admit();
  }

  /** Opens streams for the lanes that wait, as far as the link allows. */
  public void admit() {
    while (hasAPlace()) {
      Lane next = waiting.first();
      if (next == null) {
        return;
      }
      if (next.leavesLine()) {
        waiting.served(next);
        continue;
      }
      if (next.mayOpenFirst() && urgentOpens.size() < MOST_URGENT_OPENS) {
        urgentOpens.add(next);
        pacer.setUrgentOpen(true);
      } else if (!opens.admits(pacer, alarm)) {
        return;
      }
      waiting.served(next);
      holders.add(next);
      opens.started(next, pacer);
      next.open();
    }
  }

  /**
   * Whether a lane must give up its stream for another. A yes is counted.
   *
   * @param isTurnOver asked only if a lane needs the stream
   */
  boolean reclaims(Lane lane, SendWindow window, BooleanSupplier isTurnOver) {
    boolean yields;
    if (lane.priority() == Priority.HIGH) {
      yields = needsAStream() && !mayHighKeepItsStreams() && isTurnOver.getAsBoolean();
    } else {
      // A stream with nothing in flight frees its place at once.
      boolean makesWay = isHighKeptOut() && (window.isEmpty() || yielding.isEmpty());
      yields = makesWay || (needsAStream() && isTurnOver.getAsBoolean());
    }
    if (yields) {
      yielding.add(lane);
    }
    return yields;
  }

  /** How long a batch may wait to fill. Many tables would otherwise send many tiny batches. */
  public long flushNanos(Duration period) {
    boolean isCrowded = lanesWithNoPlace() > 0 || holders.size() > CROWDED_STREAMS;
    return Math.max(period.toNanos(), isCrowded ? CROWDED_FLUSH_NANOS : 0);
  }

  public int openStreams() {
    return holders.size();
  }

  private void endOpen(Lane lane) {
    opens.ended(lane);
    urgentOpens.remove(lane);
    pacer.setUrgentOpen(!urgentOpens.isEmpty());
  }

  /** Whether more lanes lack a place than have offered to give theirs up. */
  private boolean needsAStream() {
    return lanesWithNoPlace() > yielding.size();
  }

  private boolean isHighKeptOut() {
    Lane next = waiting.has(Priority.HIGH) && !hasAPlace() ? waiting.first() : null;
    return next != null && next.mayOpenFirst();
  }

  /** Up to half of the streams stay with high lanes, so that the next alarm finds its own open. */
  private boolean mayHighKeepItsStreams() {
    return !waiting.has(Priority.HIGH)
        && holders.stream().filter(lane -> lane.priority() == Priority.HIGH).count()
            <= maxStreams / 2;
  }

  private boolean hasAPlace() {
    return holders.size() + spares.size() < maxStreams;
  }

  private int lanesWithNoPlace() {
    return holders.size() + spares.size() + waiting.size() - maxStreams;
  }
}
