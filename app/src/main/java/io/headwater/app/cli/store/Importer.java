package io.headwater.app.cli.store;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.api.DeadLetterApi;
import io.headwater.app.api.QueueApi;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.json.DeadLetterFile;
import io.headwater.app.json.ExportFile;
import io.headwater.core.backlog.ResultSink;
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
  private final List<JsonNode> part = new ArrayList<>();
  private long partChars;
  private long seen;
  private volatile long queuedUpTo;
  private volatile boolean running;

  /** Reads a file's lines into a sink. */
  @FunctionalInterface
  private interface Lines {
    void into(ResultSink<JsonNode> sink) throws IOException;
  }

  /** Offers some lines to the store, which takes all or none. */
  @FunctionalInterface
  private interface Request {
    QueueApi.Imported send(List<JsonNode> lines) throws IOException;
  }

  Importer(StoreAccess store, PrintWriter err, long skip) {
    this.store = store;
    this.err = err;
    this.skip = skip;
  }

  /** Imports a backlog, and returns how many records were queued. */
  long backlog(Path file, boolean partial, @Nullable String destination) throws IOException {
    JsonNode routes = ExportFile.read(file, partial, this::onlyCheck).routes();
    send(none -> store.run(QueueApi.IMPORT, new QueueApi.ImportRequest(null, routes, null)));
    return feed(
        sink -> ExportFile.read(file, partial, sink),
        lines -> store.run(QueueApi.IMPORT, new QueueApi.ImportRequest(lines, null, destination)));
  }

  /** Imports dead letters, and returns how many. */
  long deadLetters(Path file, @Nullable String destination) throws IOException {
    DeadLetterFile.read(file, this::onlyCheck);
    return feed(
        sink -> DeadLetterFile.read(file, sink),
        lines ->
            store.run(DeadLetterApi.IMPORT, new DeadLetterApi.ImportRequest(lines, destination)));
  }

  /** A first pass only checks the file, so that a damaged file imports nothing at all. */
  private void onlyCheck(JsonNode line) {
    store.showProgress("Only checking the file");
  }

  private long feed(Lines lines, Request request) throws IOException {
    queuedUpTo = skip;
    running = true;
    Runtime.getRuntime().addShutdownHook(new Thread(this::sayHowToGoOn));
    lines.into(line -> add(line, request));
    sendPart(request);
    running = false;
    return Math.max(0, seen - skip);
  }

  private void add(JsonNode record, Request request) throws IOException {
    if (seen++ < skip) {
      return;
    }
    part.add(record);
    partChars += record.toString().length();
    if (partChars >= PART_CHARS) {
      sendPart(request);
      store.showProgress(seen);
    }
  }

  /** Prints how to resume an import that failed or was interrupted. Runs at the exit. */
  private void sayHowToGoOn() {
    if (running) {
      err.println("To go on from there, import again with --skip " + queuedUpTo);
    }
  }

  private void sendPart(Request request) throws IOException {
    send(request);
    queuedUpTo = Math.max(skip, seen);
    part.clear();
    partChars = 0;
  }

  private void send(Request request) throws IOException {
    for (int retry = 0; ; retry++) {
      String obstacle = request.send(part).tryAgain();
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
