package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.headwater.app.admin.Json;
import io.headwater.app.backlog.ExportFile;
import io.headwater.app.backlog.Operation;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Feeds an export to the queue in small parts, and waits when the queue is full. */
final class Importer {
  private static final int PART_CHARS = 256 * Sizes.KB;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int RETRIES = 120;

  private final StoreAccess store;
  private final PrintWriter err;
  private final long skip;
  private final @Nullable String destination;
  private final ArrayNode part = Json.MAPPER.createArrayNode();
  private long partChars;
  private long seen;
  private volatile long queuedUpTo;
  private volatile boolean running;

  Importer(StoreAccess store, PrintWriter err, long skip, @Nullable String destination) {
    this.destination = destination;
    this.store = store;
    this.err = err;
    this.skip = skip;
  }

  /** Returns how many records it queued. */
  long run(Path file, boolean partial) throws IOException {
    // Read once for nothing, so that a damaged file imports no record at all.
    ExportFile checked =
        ExportFile.read(file, partial, line -> store.showProgress("Only checking the file"));
    send(checked.routesRequest());
    queuedUpTo = skip;
    running = true;
    Runtime.getRuntime().addShutdownHook(new Thread(this::sayHowToGoOn));
    ExportFile.read(file, partial, this::add);
    sendPart();
    running = false;
    return Math.max(0, seen - skip);
  }

  private void add(JsonNode record) throws IOException {
    if (seen++ < skip) {
      return;
    }
    part.add(record);
    partChars += record.toString().length();
    if (partChars >= PART_CHARS) {
      sendPart();
      store.showProgress(seen);
    }
  }

  /** After a failure, and after Ctrl-C. */
  private void sayHowToGoOn() {
    if (running) {
      err.println("To go on from there, import again with --skip " + queuedUpTo);
    }
  }

  private void sendPart() throws IOException {
    send(Json.MAPPER.createObjectNode().put("destination", destination).set("records", part));
    queuedUpTo = Math.max(skip, seen);
    part.removeAll();
    partChars = 0;
  }

  private void send(JsonNode request) throws IOException {
    for (int retry = 0; ; retry++) {
      JsonNode obstacle = store.run(Operation.IMPORT, request).path("try_again");
      if (obstacle.isMissingNode()) {
        return;
      }
      // With no gateway nothing drains, and only compression can make room.
      if (retry == (store.isStopped() ? RETRIES / 10 : RETRIES)) {
        throw new IOException(obstacle.asText());
      }
      if (retry == RETRIES / 10) {
        err.println("Waiting: " + obstacle.asText());
      }
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }
}
