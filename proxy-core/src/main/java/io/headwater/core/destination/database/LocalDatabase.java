package io.headwater.core.destination.database;

import io.headwater.core.destination.Destination;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running destination that keeps its rows on this machine. Thread-safe; no call blocks. */
public interface LocalDatabase extends Destination {
  /** Starts the background work that keeps the database within its limits. */
  void start();

  /** Changes the limits, from the next batch on. */
  void setLimits(LocalLimits limits);

  /** Runs one read-only statement. Fails with a {@link QueryException}. */
  CompletableFuture<SqlResult> query(String sql);

  LocalStatus status();

  /**
   * The limits past which the oldest rows are deleted. With neither, none ever is.
   *
   * @param retention the age, from a row's receipt
   * @param maxBytes the size of all the destination's files
   */
  record LocalLimits(@Nullable Duration retention, @Nullable Long maxBytes) {
    public static final LocalLimits NONE = new LocalLimits(null, null);
    public static final long SMALLEST_SIZE = Sizes.MB;
  }
}
