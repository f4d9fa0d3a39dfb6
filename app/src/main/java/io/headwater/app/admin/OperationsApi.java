package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.backlog.Answers;
import io.headwater.app.backlog.Operation;
import io.headwater.app.backlog.StoreOperator;
import io.headwater.core.text.Sizes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;

/**
 * Runs operations for the admin API, each on a thread of its own, and streams their output as JSON
 * Lines: objects with one field, {@code item} or {@code progress}, and last {@code result} or
 * {@code error}.
 */
final class OperationsApi {
  static final String CONTENT_TYPE = "application/x-ndjson";

  private static final int MAX_AT_ONCE = 4;
  private static final int CHUNK_BYTES = 64 * Sizes.KB;

  private final StoreOperator operator;
  private final Runnable retryNow;
  private final Semaphore places = new Semaphore(MAX_AT_ONCE);

  OperationsApi(StoreOperator operator, Runnable retryNow) {
    this.operator = operator;
    this.retryNow = retryNow;
  }

  Future<Void> start(Operation operation, Buffer request, HttpServerResponse response) {
    if (!places.tryAcquire()) {
      return Future.failedFuture(
          ApiError.unavailable(
              MAX_AT_ONCE + " commands are running; try again when one has ended"));
    }
    // An import's body is too large to parse on the event loop.
    return Vertx.currentContext()
        .executeBlocking(() -> Arguments.read(request, operation.fields()), false)
        .onFailure(refused -> places.release())
        .recover(
            refused ->
                Future.failedFuture(
                    refused instanceof IOException
                        ? ApiError.badRequest(refused.getMessage())
                        : refused))
        .onSuccess(
            fields -> {
              response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, CONTENT_TYPE);
              Thread thread =
                  new Thread(() -> run(operation, fields, new Lines(response)), "operation");
              thread.setDaemon(true);
              thread.start();
            })
        .mapEmpty();
  }

  private void run(Operation operation, JsonNode request, Lines lines) {
    try {
      JsonNode result = operator.run(operation, request, lines);
      if (operation.callsForARetry()) {
        retryNow.run();
      }
      lines.add("result", result);
    } catch (IOException | RuntimeException e) {
      lines.add(
          "error",
          Json.MAPPER.valueToTree(e instanceof IOException ? e.getMessage() : e.toString()));
    } finally {
      places.release();
      lines.end();
    }
  }

  /** Waits for each chunk to leave, so that a slow reader holds up only its own operation. */
  private static final class Lines implements Answers {
    private final HttpServerResponse response;
    private Buffer chunk = Buffer.buffer();

    Lines(HttpServerResponse response) {
      this.response = response;
    }

    @Override
    public void item(JsonNode item) throws IOException {
      add("item", item);
      if (chunk.length() >= CHUNK_BYTES) {
        flush();
      }
    }

    @Override
    public void progress(Object done) throws IOException {
      add("progress", Json.MAPPER.valueToTree(done));
      flush();
    }

    void add(String kind, JsonNode value) {
      chunk
          .appendString("{\"" + kind + "\":")
          .appendBytes(value.toString().getBytes(UTF_8))
          .appendString("}\n");
    }

    void end() {
      response.end(chunk);
    }

    private void flush() throws IOException {
      Buffer full = chunk;
      chunk = Buffer.buffer();
      try {
        response.write(full).toCompletionStage().toCompletableFuture().join();
      } catch (CompletionException e) {
        throw new IOException("the caller has gone", e);
      }
    }
  }
}
