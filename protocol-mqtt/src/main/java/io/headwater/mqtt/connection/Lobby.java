package io.headwater.mqtt.connection;

import io.headwater.core.text.Sizes;
import io.headwater.mqtt.session.OverflowLog;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * Bounds the memory of connections that have not signed in. They stay out of the byte budget, so
 * that strangers cannot pause real senders. Past the bound, the one that holds most is closed.
 */
public final class Lobby {
  public static final long MAX_BYTES = 32L * Sizes.MB;

  private final TreeSet<Place> places =
      new TreeSet<>(
          Comparator.<Place>comparingLong(place -> place.bytes)
              .thenComparingLong(place -> place.number));
  private final OverflowLog full =
      new OverflowLog(
          "MQTT connections that have not signed in are at their memory limit: one was closed");
  private long totalBytes;
  private long entered;

  Place enter(Runnable close) {
    return new Place(entered++, close);
  }

  /** One connection's part. */
  final class Place {
    private final long number;
    private final Runnable close;
    private long bytes;
    private boolean left;

    private Place(long number, Runnable close) {
      this.number = number;
      this.close = close;
    }

    /** States all that the connection holds now. */
    void hold(long heldBytes) {
      if (left) {
        return;
      }
      places.remove(this);
      totalBytes += heldBytes - bytes;
      bytes = heldBytes;
      places.add(this);
      while (totalBytes > MAX_BYTES) {
        Place largest = places.last();
        full.report();
        largest.leave();
        largest.close.run();
      }
    }

    void leave() {
      if (!left) {
        left = true;
        places.remove(this);
        totalBytes -= bytes;
      }
    }
  }
}
