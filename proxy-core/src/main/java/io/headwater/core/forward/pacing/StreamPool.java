package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.priority.FairLaneQueue;
import io.headwater.core.forward.priority.ScheduledLane;
import io.headwater.core.model.Priority;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Shares out a destination's streams among the lanes, in turn and by priority. */
public final class StreamPool {
  private static final int CROWDED_STREAMS = 32;

  /** The least flush period with more than {@link #CROWDED_STREAMS}, or while tables take turns. */
  private static final long CROWDED_FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** More urgent opens than this would slow each other, as ordinary opens do. */
  private static final int MOST_URGENT_OPENS = 2;

  /** How long a stream is kept while other tables wait for one, when busy and when idle. */
  private static final long BUSY_TURN_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long IDLE_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final int maxStreams;
  private final long idleNanos;
  private final StreamLifetime lifetime;
  private final OpenLimiter opens;
  private final Pacer pacer;
  private final DeadlineTimer timer;
  private final Set<ScheduledLane> holders = new LinkedHashSet<>();
  private final Set<ScheduledLane> yielding = new HashSet<>();
  private final Set<Object> borrowers = new HashSet<>();
  private final Set<ScheduledLane> urgentOpens = new HashSet<>();
  private final FairLaneQueue waiting = new FairLaneQueue();

  public StreamPool(ForwardContext context, Pacer pacer) {
    ForwardSettings settings = context.settings();
    this.maxStreams = settings.maxStreams();
    this.idleNanos = settings.idleTimeout().toNanos();
    this.lifetime = new StreamLifetime(settings.maxStreamAge(), settings.ackTimeout());
    this.opens = pacer.opens;
    this.pacer = pacer;
    this.timer = new DeadlineTimer(context.scheduler(), this::admit);
  }

  /** Opens the lane's stream in its turn. Call this again if the lane's priority changes. */
  public void requestStream(ScheduledLane lane) {
    if (!waiting.place(lane)) {
      return;
    }
    admit();
    if (needsAStream() || isHighKeptOut()) {
      List.copyOf(holders).forEach(ScheduledLane::step);
    }
  }

  public void schemaKnown(ScheduledLane lane) {
    opens.schemaKnown(lane);
  }

  /** Notes that the open of a lane's own or borrowed stream has succeeded or failed. */
  public void opened(Object opener) {
    endOpen(opener);
    admit();
  }

  /** Frees the slot of a lane's own or borrowed stream. */
  public void release(Object opener) {
    endOpen(opener);
    holders.remove(opener);
    yielding.remove(opener);
    borrowers.remove(opener);
    admit();
  }

  /** Gives a slot to a second stream of a lane, if one is free and no lane waits. */
  public boolean lend(Object borrower) {
    if (waiting.size() > 0 || !hasFreeSlot() || !opens.admits(timer)) {
      return false;
    }
    borrowers.add(borrower);
    opens.started(borrower);
    return true;
  }

  /** Opens streams for the lanes that wait, as far as the link allows. */
  public void admit() {
    while (hasFreeSlot()) {
      ScheduledLane next = waiting.first();
      if (next == null) {
        return;
      }
      if (next.declinesStream()) {
        waiting.served(next);
        continue;
      }
      if (next.mayOpenFirst() && urgentOpens.size() < MOST_URGENT_OPENS) {
        urgentOpens.add(next);
        pacer.setUrgentOpen(true);
      } else if (!opens.admits(timer)) {
        return;
      }
      waiting.served(next);
      holders.add(next);
      opens.started(next);
      next.open();
    }
  }

  /**
   * Whether a lane must give up a sound stream, because the stream is idle or old, or another lane
   * has its turn. If so, the pool counts on the slot, and the lane must retire the stream. If not,
   * the lane's timer is set for when that may change.
   */
  public boolean reclaims(
      ScheduledLane lane, SendWindow window, boolean hasUnsent, DeadlineTimer laneTimer) {
    boolean idle = !hasUnsent && window.isEmpty();
    if (idle && laneTimer.isDue(window.progressNanos() + idleNanos)) {
      return true;
    }
    if (!idle && window.isEmpty() && !window.hasConfirmed()) {
      // Every stream carries at least one batch, or short turns could starve a table.
      return false;
    }
    if (laneTimer.isDue(window.openedNanos + lifetime.nanos())) {
      lifetime.replaced();
      return true;
    }
    boolean isHigh = lane.priority() == Priority.HIGH;
    // A stream with nothing in flight frees its slot at once.
    boolean makesWay = !isHigh && isHighKeptOut() && (window.isEmpty() || yielding.isEmpty());
    boolean isWanted = needsAStream() && !(isHigh && mayHighKeepItsStreams());
    long turnEndNanos = window.openedNanos + (idle ? IDLE_TURN_NANOS : BUSY_TURN_NANOS);
    if (makesWay || (isWanted && laneTimer.isDue(turnEndNanos))) {
      yielding.add(lane);
      return true;
    }
    return false;
  }

  /** Notes that the server has ended a stream of this age on its own timer. */
  public void serverEndedAt(long ageNanos) {
    lifetime.serverEndedAt(ageNanos);
  }

  /** How long a batch may wait to fill. Many tables would otherwise send many tiny batches. */
  public long flushNanos(Duration period) {
    boolean isCrowded = lanesWithNoSlot() > 0 || holders.size() > CROWDED_STREAMS;
    return Math.max(period.toNanos(), isCrowded ? CROWDED_FLUSH_NANOS : 0);
  }

  public int openStreams() {
    return holders.size();
  }

  private void endOpen(Object opener) {
    opens.ended(opener);
    urgentOpens.remove(opener);
    pacer.setUrgentOpen(!urgentOpens.isEmpty());
  }

  /** Whether more lanes lack a slot than have offered to give theirs up. */
  private boolean needsAStream() {
    return lanesWithNoSlot() > yielding.size();
  }

  private boolean isHighKeptOut() {
    ScheduledLane next = waiting.has(Priority.HIGH) && !hasFreeSlot() ? waiting.first() : null;
    return next != null && next.mayOpenFirst();
  }

  /** High-priority lanes may keep half of the streams, so the next alarm finds its stream open. */
  private boolean mayHighKeepItsStreams() {
    return !waiting.has(Priority.HIGH)
        && holders.stream().filter(lane -> lane.priority() == Priority.HIGH).count()
            <= maxStreams / 2;
  }

  private boolean hasFreeSlot() {
    return holders.size() + borrowers.size() < maxStreams;
  }

  private int lanesWithNoSlot() {
    return holders.size() + borrowers.size() + waiting.size() - maxStreams;
  }
}
