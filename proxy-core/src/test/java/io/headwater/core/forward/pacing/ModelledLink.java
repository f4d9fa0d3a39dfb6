package io.headwater.core.forward.pacing;

import io.headwater.core.testing.SimulatedClock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An uplink in simulated time that loses nothing. Its way back has a delay and no limit. */
final class ModelledLink {
  private static final class Transfer {
    private final Object connection;
    private final Runnable onAnswer;
    private double bytesLeft;

    Transfer(Object connection, double bytes, Runnable onAnswer) {
      this.connection = connection;
      this.bytesLeft = bytes;
      this.onAnswer = onAnswer;
    }
  }

  private final SimulatedClock clock;
  private final Map<Object, Deque<Transfer>> queues = new LinkedHashMap<>();

  long bitsASecond;
  Duration roundTrip;

  /** Whether each connection has a queue and an equal share. If not, all wait in one queue. */
  boolean isFair;

  /** What a policer lets through at any speed, before the rate applies. */
  double burstBytes;

  ModelledLink(SimulatedClock clock, long bitsASecond, Duration roundTrip) {
    this.clock = clock;
    this.bitsASecond = bitsASecond;
    this.roundTrip = roundTrip;
  }

  /** Runs {@code onAnswer} a round trip after the last of the bytes has left. */
  void send(Object connection, double bytes, Runnable onAnswer) {
    queues
        .computeIfAbsent(isFair ? connection : this, key -> new ArrayDeque<>())
        .add(new Transfer(connection, bytes, onAnswer));
  }

  void cancel(Object connection) {
    queues.values().forEach(queue -> queue.removeIf(sent -> sent.connection == connection));
    queues.values().removeIf(Deque::isEmpty);
  }

  void cancelAll() {
    queues.clear();
  }

  double queuedBytes() {
    return queues.values().stream().flatMap(Deque::stream).mapToDouble(t -> t.bytesLeft).sum();
  }

  /** Moves the bytes that the link carries in this time. */
  void carry(Duration time) {
    double bytes = bitsASecond / 8e9 * time.toNanos() + burstBytes;
    while (bytes >= 1 && !queues.isEmpty()) {
      double share = bytes / queues.size();
      for (Deque<Transfer> queue : List.copyOf(queues.values())) {
        Transfer first = queue.element();
        double moved = Math.min(share, first.bytesLeft);
        bytes -= moved;
        first.bytesLeft -= moved;
        if (first.bytesLeft <= 0) {
          clock.after(roundTrip.toNanos(), queue.remove().onAnswer);
        }
      }
      queues.values().removeIf(Deque::isEmpty);
    }
    burstBytes = Math.min(burstBytes, bytes);
  }
}
