package io.headwater.core.queue;

/** The sequences from {@code first} to {@code last}, both included. */
public record SequenceRange(long first, long last) {
  public SequenceRange {
    if (first < 1 || last < first) {
      throw new IllegalArgumentException("not a range of sequences: " + first + " to " + last);
    }
  }

  public long size() {
    return last - first + 1;
  }
}
