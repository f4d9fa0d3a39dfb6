package io.headwater.core.ingest;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts, since the process started, the messages that were refused. Thread-safe. */
public final class RefusalCounts {
  /** Whether the sender learns of a refusal. */
  public enum Outcome {
    /** The sender was told of the refusal, or was disconnected without an ack. */
    REFUSED,
    /** The sender cannot know, since the message had QoS 0 or {@code acks=0}, or was a will. */
    REFUSED_UNNOTICED
  }

  private final Map<Outcome, LongAdder> counts = new ConcurrentHashMap<>();

  public void add(Outcome outcome, long messages) {
    counts.computeIfAbsent(outcome, unused -> new LongAdder()).add(messages);
  }

  public long get(Outcome outcome) {
    LongAdder count = counts.get(outcome);
    return count == null ? 0 : count.sum();
  }
}
