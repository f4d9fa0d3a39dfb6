package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.text.Sizes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides when another stream may begin to open. Each open costs a token and a handshake or two, so
 * on a slow link many at once would all time out, and on a full one they would crowd out the rows.
 */
final class OpenLimiter {
  /** The bytes of rows that a full link carries per open: about eight times the open's own. */
  private static final long BYTES_FOR_AN_OPEN = 48L * Sizes.KB;

  private static final int FIRST_AT_ONCE = 2;

  /** An SDK's open takes 200 KB, and all metered tables may fall back to the SDK at once. */
  private static final int MOST_METERED_AT_ONCE = 20;

  /** Stands for no limit, and is small enough to be added to. */
  private static final long ANY_NANOS = Long.MAX_VALUE / 4;

  private record Start(long nanos, int atOnce) {}

  private final Scheduler scheduler;
  private final Pacer pacer;
  private final long timeoutNanos;
  private final int mostAtOnce;

  /** The opens in progress, oldest first. */
  private final Map<Object, Start> underWay = new LinkedHashMap<>();

  private double atOnce = FIRST_AT_ONCE;

  /** The confirmed bytes that earlier opens have used up. */
  private long spentBytes;

  private boolean isOpenPutOff;

  OpenLimiter(ForwardSettings settings, Scheduler scheduler, Pacer pacer) {
    this.pacer = pacer;
    this.scheduler = scheduler;
    this.timeoutNanos = settings.connectTimeout().toNanos();
    this.mostAtOnce = settings.metered() ? MOST_METERED_AT_ONCE : Integer.MAX_VALUE;
  }

  /**
   * How long packets may queue behind the rows. A handshake takes about seven round trips, and each
   * one queues. The nearer an open is to its timeout, the shorter the queue, down to the queue that
   * the rows need to fill the link, if a handshake can bear that.
   */
  long allowedQueueNanos(long neededNanos, boolean isReadingSchema) {
    // An open that is put off should not find a long queue when it begins.
    if (underWay.isEmpty() && !isReadingSchema && (!isOpenPutOff || isEarned())) {
      return ANY_NANOS;
    }
    long ageNanos =
        underWay.isEmpty() ? 0 : scheduler.nanos() - underWay.values().iterator().next().nanos();
    return Math.max(
        (timeoutNanos - ageNanos * 3 / 2) / 20, Math.min(neededNanos, timeoutNanos / 16));
  }

  /** Whether a stream may begin to open. If it only has to wait, the timer is set. */
  boolean admits(DeadlineTimer timer) {
    isOpenPutOff = !isEarned() && pacer.isBusy(timer);
    if (isOpenPutOff) {
      return false;
    }
    long fitting = Math.max((long) Math.ceil(atOnce), pacer.windowBytes() / BYTES_FOR_AN_OPEN);
    int most = (int) Math.min(fitting, mostAtOnce);
    // An open that hangs keeps its place for three quarters of its timeout.
    List<Start> starts = List.copyOf(underWay.values());
    return starts.size() < most
        || timer.isDue(starts.get(starts.size() - most).nanos() + timeoutNanos * 3 / 4);
  }

  /** Notes that an open began. The opener is a lane, or a lane's borrowed second stream. */
  void started(Object opener) {
    underWay.put(opener, new Start(scheduler.nanos(), underWay.size() + 1));
    long confirmed = pacer.confirmedBytes();
    long saved = Math.min(confirmed - spentBytes, pacer.windowBytes() + BYTES_FOR_AN_OPEN);
    spentBytes = confirmed - Math.max(0, saved - BYTES_FOR_AN_OPEN);
  }

  /** Restarts the open's clock when its schema has come, since the stream has its own timeout. */
  void schemaKnown(Object opener) {
    Start start = underWay.remove(opener);
    if (start != null) {
      underWay.put(opener, new Start(scheduler.nanos(), start.atOnce()));
    }
  }

  /** Adapts the number of opens at once, at most fourfold, so each takes half its timeout. */
  void ended(Object opener) {
    Start start = underWay.remove(opener);
    if (start == null) {
      return;
    }
    double fitting =
        start.atOnce() * timeoutNanos / 2.0 / Math.max(1, scheduler.nanos() - start.nanos());
    atOnce =
        fitting >= start.atOnce()
            ? Math.max(atOnce, Math.min(fitting, 4 * start.atOnce()))
            : Math.max(1, Math.min(atOnce, fitting));
  }

  private boolean isEarned() {
    return pacer.confirmedBytes() - spentBytes >= BYTES_FOR_AN_OPEN;
  }
}
