package io.headwater.system.rig.protocol;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A real client that writes to one table. One thread uses it. */
public interface ProtocolClient extends AutoCloseable {
  /** How long a client waits for the gateway. */
  Duration TIMEOUT = Duration.ofSeconds(60);

  String TABLE_HEADER = "x-databricks-zerobus-table-name";

  /** Succeeds if and only if the gateway acknowledged the record. */
  CompletableFuture<?> send(String json);

  /** Waits for nothing, since the gateway may be dead. */
  @Override
  void close();
}
