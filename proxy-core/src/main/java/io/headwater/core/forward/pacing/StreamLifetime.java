package io.headwater.core.forward.pacing;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The age at which a stream is drained and replaced. A stream that the server ends costs a window
 * of duplicates, so the server's timer is learned once, and later streams are replaced before it.
 */
final class StreamLifetime {
  private static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** A life shorter than this may have been a server's restart rather than its timer. */
  private static final long DOUBTFUL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final int REPLACEMENTS_BEFORE_DOUBT = 50;

  /** A longer life may also have been a restart, but costs fewer streams, so is rarely retested. */
  private static final int REPLACEMENTS_BEFORE_RETEST = 1000;

  private final long configuredNanos;
  private final long drainNanos;
  private long nanos;
  private int replacements;

  StreamLifetime(Duration configured, Duration ackTimeout) {
    // A quarter of the timeout is enough to drain, as a window crosses the link in a tenth.
    this.drainNanos = ackTimeout.toNanos() / 4;
    this.configuredNanos = configured.toNanos();
    this.nanos = configuredNanos;
  }

  long nanos() {
    return nanos;
  }

  void serverEndedAt(long ageNanos) {
    long leadNanos = Math.min(ageNanos / 3, drainNanos);
    nanos = Math.min(configuredNanos, Math.max(SHORTEST_NANOS, ageNanos - leadNanos));
    replacements = 0;
  }

  void replaced() {
    int trusted = nanos < DOUBTFUL_NANOS ? REPLACEMENTS_BEFORE_DOUBT : REPLACEMENTS_BEFORE_RETEST;
    if (nanos < configuredNanos && ++replacements >= trusted) {
      nanos = configuredNanos;
    }
  }
}
