package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.text.Sizes;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Serves {@link AdminCommand}s, each where and within the bounds that its kind says. */
public final class CommandRunner {
  static final String JSON_LINES = "application/x-ndjson";
  private static final int CHUNK_BYTES = 64 * Sizes.KB;

  private final Map<CommandKind, Semaphore> threads = new EnumMap<>(CommandKind.class);

  public <C> AdminRoute route(AdminCommand<C, ?, ?> command, C context) {
    Semaphore free =
        threads.computeIfAbsent(command.kind(), kind -> new Semaphore(kind.maxThreads));
    return new AdminRoute(
        HttpMethod.POST,
        command.path(),
        AdminRoute.Access.SIGNED,
        request -> start(command.kind(), free, request, () -> serve(command, context, request)));
  }

  private static void start(
      CommandKind kind, Semaphore free, RoutingContext request, Runnable work) {
    if (kind == CommandKind.CONSOLE_VIEW) {
      work.run();
    } else if (kind == CommandKind.BRIEF) {
      request.vertx().executeBlocking(Executors.callable(work), false).onFailure(request::fail);
    } else if (free.tryAcquire()) {
      Thread thread =
          new Thread(
              () -> {
                try {
                  work.run();
                } finally {
                  free.release();
                }
              },
              "admin-command");
      thread.setDaemon(true);
      thread.start();
    } else {
      request.fail(
          ApiError.unavailable(
              kind.maxThreads + " " + kind.plural + " are running; try again when one has ended"));
    }
  }

  private static <C, Q extends Record> void serve(
      AdminCommand<C, Q, ?> command, C context, RoutingContext request) {
    HttpServerResponse response = request.response();
    try {
      Q arguments =
          RequestReader.read(
              Objects.requireNonNullElse(request.body().buffer(), Buffer.buffer()), command);
      if (command.kind().streams()) {
        new StreamedOutput(response).run(command, context, arguments);
        return;
      }
      String json =
          Json.MAPPER.writeValueAsString(command.run(context, arguments, CommandOutput.NONE));
      if (command.kind().compresses()) {
        GzipReply.send(request.request(), "application/json", json.getBytes(UTF_8));
      } else {
        AdminRoute.reply(response, 200, json);
      }
    } catch (IOException e) {
      request.fail(ApiError.badRequest(e.getMessage()));
    } catch (RuntimeException e) {
      request.fail(e);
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

    <C, Q extends Record> void run(AdminCommand<C, Q, ?> command, C context, Q arguments) {
      try {
        append("result", Json.MAPPER.valueToTree(command.run(context, arguments, this)));
      } catch (IOException | RuntimeException e) {
        append(
            "error",
            Json.MAPPER.valueToTree(e instanceof IOException ? e.getMessage() : e.toString()));
      } finally {
        response.end(chunk);
      }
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
