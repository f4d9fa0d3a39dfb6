package io.headwater.app.console;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminRoute;
import io.headwater.app.admin.ApiError;
import io.headwater.app.admin.Arguments;
import io.headwater.app.admin.Json;
import io.headwater.app.run.Gateway;
import io.headwater.core.text.Sizes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The web console: its files, and the calls that only it makes. */
public final class ConsoleRoutes {
  private static final int MAX_BODY_BYTES = 4 * Sizes.KB;
  private static final int MAX_SLOW_CALLS = 3;

  private final Semaphore slowCalls = new Semaphore(MAX_SLOW_CALLS);

  /** An exception's message is for the operator. */
  @FunctionalInterface
  private interface Call {
    JsonNode answer(JsonNode arguments) throws IOException;
  }

  private ConsoleRoutes() {}

  public static List<AdminRoute> of(Gateway gateway) {
    ConsoleRoutes console = new ConsoleRoutes();
    Trends trends = gateway.trends();
    LetterGroups letters = new LetterGroups(gateway.core().deadLetters());
    List<AdminRoute> routes = new ArrayList<>(Pages.routes());
    routes.add(quick("overview", List.of(), arguments -> trends.overview()));
    routes.add(
        quick(
            "history",
            List.of("seconds"),
            arguments -> trends.history(arguments.path("seconds").asLong(History.KEPT_SECONDS))));
    routes.add(console.slow("dead-letters", List.of(), arguments -> letters.list()));
    routes.add(
        console.slow(
            "dead-letters/replay",
            List.of("group"),
            arguments -> letters.replay(text(arguments, "group"))));
    routes.add(
        console.slow(
            "test",
            List.of("destination"),
            arguments -> new DestinationTrial(gateway, text(arguments, "destination")).run()));
    return routes;
  }

  private static AdminRoute quick(String name, List<String> fields, Call call) {
    return route(name, body -> attempt(call, fields, body));
  }

  /** On a thread of its own, so that it keeps none of the few workers from the CLI's calls. */
  private AdminRoute slow(String name, List<String> fields, Call call) {
    return route(
        name,
        body -> {
          if (!slowCalls.tryAcquire()) {
            return Future.failedFuture(
                ApiError.unavailable(
                    MAX_SLOW_CALLS + " such calls are running; try again when one has ended"));
          }
          return Future.fromCompletionStage(
                  CompletableFuture.supplyAsync(
                      () -> attempt(call, fields, body), ConsoleRoutes::start),
                  Vertx.currentContext())
              .andThen(ended -> slowCalls.release())
              .compose(Function.identity());
        });
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(work, "console");
    thread.setDaemon(true);
    thread.start();
  }

  private static AdminRoute route(String name, Function<Buffer, Future<byte[]>> answer) {
    return new AdminRoute(
        "POST",
        "/api/console/" + name,
        AdminRoute.Access.SIGNED,
        (request, body) ->
            answer.apply(body).compose(json -> Compressed.send(request, "application/json", json)));
  }

  private static Future<byte[]> attempt(Call call, List<String> fields, Buffer body) {
    if (body.length() > MAX_BODY_BYTES) {
      return Future.failedFuture(ApiError.badRequest("the body is longer than 4KB"));
    }
    try {
      return Future.succeededFuture(
          Json.MAPPER.writeValueAsBytes(call.answer(Arguments.read(body, fields))));
    } catch (IOException e) {
      return Future.failedFuture(ApiError.badRequest(e.getMessage()));
    }
  }

  private static String text(JsonNode arguments, String name) throws IOException {
    if (!arguments.path(name).isTextual()) {
      throw new IOException("the body needs the text field " + name);
    }
    return arguments.path(name).asText();
  }
}
