package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.text.Sizes;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Serves {@link AdminCommand}s, each where and within the bounds that its kind says. */
public final class CommandRunner {
  static final String JSON_LINES = "application/x-ndjson";
  private static final int CHUNK_BYTES = 64 * Sizes.KB;
  private static final ThreadFactory THREADS = new DefaultThreadFactory("admin-command", true);

  private final Map<CommandKind, Semaphore> threadPermits = new EnumMap<>(CommandKind.class);

  public <C> AdminRoute route(AdminCommand<C, ?, ?> command, C context) {
    CommandKind kind = command.kind();
    Semaphore permits = threadPermits.computeIfAbsent(kind, key -> new Semaphore(kind.maxThreads));
    return new AdminRoute(
        HttpMethod.POST,
        command.path(),
        AdminRoute.Access.SIGNED,
        request -> start(kind, permits, request, () -> execute(command, context, request)));
  }

  private static void start(
      CommandKind kind, Semaphore permits, RoutingContext request, Supplier<Runnable> work) {
    if (kind == CommandKind.CONSOLE_VIEW) {
      work.get().run();
    } else if (kind == CommandKind.BRIEF) {
      request.vertx().executeBlocking(work::get, false).onComplete(Runnable::run, request::fail);
    } else if (permits.tryAcquire()) {
      THREADS.newThread(() -> runAndRelease(work, permits).run()).start();
    } else {
      String busy = kind.maxThreads + " " + kind.plural + " are running";
      request.fail(ApiError.unavailable(busy + "; try again when one has ended"));
    }
  }

  /** Frees the permit before the answer ends, or the caller's next command could be refused. */
  private static Runnable runAndRelease(Supplier<Runnable> work, Semaphore permits) {
    try {
      return work.get();
    } finally {
      permits.release();
    }
  }

  /** Runs a command, and returns the step that ends its answer. */
  private static <C, Q extends Record> Runnable execute(
      AdminCommand<C, Q, ?> command, C context, RoutingContext request) {
    try {
      Buffer body = Objects.requireNonNullElse(request.body().buffer(), Buffer.buffer());
      Q arguments = RequestReader.read(body, command);
      if (command.kind().streams()) {
        Buffer rest = new StreamedOutput(request.response()).run(command, context, arguments);
        return () -> request.response().end(rest);
      }
      String json =
          Json.MAPPER.writeValueAsString(command.run(context, arguments, CommandOutput.NONE));
      return command.kind().compresses()
          ? () -> GzipReply.send(request.request(), "application/json", json.getBytes(UTF_8))
          : () -> AdminRoute.reply(request.response(), 200, json);
    } catch (IOException e) {
      return () -> request.fail(ApiError.badRequest(e.getMessage()));
    } catch (RuntimeException e) {
      return () -> request.fail(e);
    }
  }

  /**
   * Writes JSON Lines, of which the last is {@code result} or {@code error}. It waits for each
   * chunk to leave, so that a slow reader holds up only its own command.
   */
  private static final class StreamedOutput implements CommandOutput {
    private final HttpServerResponse response;
    private Buffer chunk = Buffer.buffer();

    StreamedOutput(HttpServerResponse response) {
      this.response = response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, JSON_LINES);
    }

    /** Runs the command, and returns the last chunk, which is not yet sent. */
    <C, Q extends Record> Buffer run(AdminCommand<C, Q, ?> command, C context, Q arguments) {
      try {
        append("result", Json.tree(command.run(context, arguments, this)));
      } catch (IOException | RuntimeException e) {
        append("error", Json.tree(e instanceof IOException ? e.getMessage() : e.toString()));
      }
      return chunk;
    }

    @Override
    public void send(String kind, JsonNode value) throws IOException {
      append(kind, value);
      if (chunk.length() >= CHUNK_BYTES) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      Buffer full = chunk;
      chunk = Buffer.buffer();
      boolean isSent =
          full.length() == 0 || response.write(full).map(true).otherwise(false).await();
      if (!isSent || response.closed()) {
        throw new IOException("the caller has gone");
      }
    }

    private void append(String kind, JsonNode value) {
      chunk.appendString("{\"" + kind + "\":").appendString(value.toString()).appendString("}\n");
    }
  }
}
