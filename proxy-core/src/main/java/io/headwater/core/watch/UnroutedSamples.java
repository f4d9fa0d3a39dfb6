package io.headwater.core.watch;

import io.headwater.core.model.Envelope;
import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The newest few messages of each source that has no route. Past a bound, the source that has been
 * quiet for longest is forgotten. Thread-safe.
 */
public final class UnroutedSamples {
  public static final int MAX_SOURCES = 200;

  /** A larger message is listed without its payload, since a part of it would mislead. */
  public static final int MAX_PAYLOAD_BYTES = 128 * Sizes.KB;

  private static final int MAX_PER_SOURCE = 3;
  private static final long MAX_BYTES = Sizes.MB;

  private final Map<String, Deque<Sample>> bySource = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  /** What became of a message with no route. */
  public enum Outcome {
    REFUSED,
    DEAD_LETTER,
    UNROUTED_TABLE
  }

  /** One message. Its payload is empty if it was too large to keep. */
  public record Sample(Envelope envelope, byte[] payload, Outcome outcome) {
    public Sample {
      payload = payload.length > MAX_PAYLOAD_BYTES ? new byte[0] : payload;
    }

    long bytes() {
      return payload.length + envelope.bytes();
    }
  }

  public synchronized void add(Sample sample) {
    Deque<Sample> kept =
        bySource.computeIfAbsent(
            sample.envelope().source(), source -> new ArrayDeque<>(MAX_PER_SOURCE));
    if (kept.size() == MAX_PER_SOURCE) {
      bytes -= kept.removeFirst().bytes();
    }
    kept.add(sample);
    bytes += sample.bytes();
    Iterator<Deque<Sample>> quietest = bySource.values().iterator();
    while (bySource.size() > MAX_SOURCES || bytes > MAX_BYTES) {
      bytes -= quietest.next().stream().mapToLong(Sample::bytes).sum();
      quietest.remove();
    }
  }

  /** The samples by source. The sources, and the samples of each, are oldest first. */
  public synchronized List<Sample> all() {
    List<Sample> all = new ArrayList<>();
    bySource.values().forEach(all::addAll);
    return all;
  }
}
