package io.headwater.core.destination.database;

import io.headwater.core.destination.Destination;
import java.util.concurrent.CompletableFuture;

/** A running destination that keeps its rows on this machine. Thread-safe; no call blocks. */
public interface LocalDatabase extends Destination {
  /** Starts the background work that keeps the database within its limits. */
  void start();

  /** Changes the limits, from the next batch on. */
  void setLimits(LocalLimits limits);

  /** Runs one read-only statement. Fails with a {@link QueryException}. */
  CompletableFuture<SqlResult> query(String sql);

  LocalStatus status();
}
