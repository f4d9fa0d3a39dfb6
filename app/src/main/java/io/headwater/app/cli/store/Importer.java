package io.headwater.app.cli.store;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.api.QueueApi;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.json.ExportFile;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
  private final List<JsonNode> part = new ArrayList<>();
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

  /** Imports a file, and returns how many records were queued. */
  long run(Path file, boolean partial) throws IOException {
    // A first pass only checks the file, so that a damaged file imports no record at all.
    ExportFile checked =
        ExportFile.read(file, partial, line -> store.showProgress("Only checking the file"));
    send(new QueueApi.ImportRequest(null, checked.routes(), null));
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

  /** Prints how to resume an import that failed or was interrupted. Runs at the exit. */
  private void sayHowToGoOn() {
    if (running) {
      err.println("To go on from there, import again with --skip " + queuedUpTo);
    }
  }

  private void sendPart() throws IOException {
    send(new QueueApi.ImportRequest(part, null, destination));
    queuedUpTo = Math.max(skip, seen);
    part.clear();
    partChars = 0;
  }

  private void send(QueueApi.ImportRequest request) throws IOException {
    for (int retry = 0; ; retry++) {
      String obstacle = store.run(QueueApi.IMPORT, request).tryAgain();
      if (obstacle == null) {
        return;
      }
      // With no gateway nothing drains, and only compression can make room.
      if (retry == (store.isStopped() ? RETRIES / 10 : RETRIES)) {
        throw new IOException(obstacle);
      }
      if (retry == RETRIES / 10) {
        err.println("Waiting: " + obstacle);
      }
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }
}
