package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.config.AdminConfig;
import io.headwater.core.model.Address;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The admin listener and its commands, over real sockets. */
class AdminServerTest {
  private static final String TOKEN = "Authorization: Bearer secret";
  private static final int STORE_THREADS = CommandKind.STORE.maxThreads;

  private final Vertx vertx = Vertx.vertx();
  private final AtomicInteger running = new AtomicInteger();
  private final List<Socket> sockets = new ArrayList<>();
  private final CompletableFuture<RoutingContext> held = new CompletableFuture<>();
  private int port;

  record Echo(String text, @Nullable Long count) {}

  @BeforeEach
  void start() {
    CommandRunner runner = new CommandRunner();
    AdminRoute store = runner.route(echo("/store", CommandKind.STORE), this);
    Handler<RoutingContext> thenTheHeldOne =
        request -> {
          request.addBodyEndHandler(ended -> store.handler().handle(held.join()));
          store.handler().handle(request);
        };
    List<AdminRoute> routes =
        List.of(
            AdminRoute.get("/", AdminRoute.Access.PAGE, () -> "page"),
            AdminRoute.get("/healthz", AdminRoute.Access.HEALTH, () -> "alive"),
            runner.route(echo("/brief", CommandKind.BRIEF), this),
            store,
            new AdminRoute(HttpMethod.POST, "/held", store.access(), held::complete),
            new AdminRoute(HttpMethod.POST, "/then-held", store.access(), thenTheHeldOne),
            runner.route(
                new AdminCommand<>(
                    "/endless",
                    CommandKind.STORE,
                    NoArguments.class,
                    Void.class,
                    AdminServerTest::streamForEver),
                this));
    AdminConfig config = new AdminConfig(new Address("127.0.0.1", 0), null, false, false);
    AdminServer server = new AdminServer(config, null, "secret", 16, routes);
    vertx.deployVerticle(server).await();
    port = server.address().port();
  }

  @AfterEach
  void stop() throws IOException {
    hangUp();
    vertx.close().await();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /healthz/",
        "GET //healthz",
        "GET /x/../healthz",
        "GET /%68ealthz",
        "GET /healthz%",
        "GET *",
        "GET healthz",
        "GET ?a",
        "POST /healthz",
        "GET /brief",
        "POST /brief/"
      })
  void onlyTheExactMethodAndPathAreFound(String request) throws IOException {
    assertThat(send(request, "", TOKEN)).startsWith("HTTP/1.1 404").contains("\"NOT_FOUND\"");
  }

  @Test
  void aProbeNeedsNoHostAndMayBeAHead() throws IOException {
    assertThat(send("GET /healthz?a=%", "")).startsWith("HTTP/1.1 200").endsWith("\"alive\"\n");
    assertThat(send("HEAD /healthz", "")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\n");
    assertThat(send("GET /healthz", "", "Host: rebound.example")).startsWith("HTTP/1.1 401");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Type: application/x-www-form-urlencoded",
        "Content-Type: multipart/form-data; boundary=x",
        "Expect: something"
      })
  void aBodyIsJsonWhateverItsHeadersSay(String header) throws IOException {
    assertThat(post("/brief", "{\"text\":\"100%&a\"}", header))
        .endsWith("{\"text\":\"100%&a\",\"count\":null}\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                        | the body needs the text field text
          {"text":5}                | text must be a string
          {"text":"a","count":"x"}  | count has a value of the wrong type
          {"txet":"a"}              | is not known here; use text, count
          """)
  void aWrongFieldIsNamed(String body, String message) throws IOException {
    assertThat(post("/store", body)).startsWith("HTTP/1.1 400").contains(message);
  }

  @Test
  void bodiesAreBounded() throws IOException {
    assertThat(post("/brief", " ".repeat(5000))).contains("the body is longer than 4KB");
    assertThat(send("POST /store", "0\r\n\r\n", TOKEN, "Transfer-Encoding: chunked"))
        .contains("needs a Content-Length");
    Socket oversized = open("POST /store", "", TOKEN, "Content-Length: 40000000");
    assertThat(new String(oversized.getInputStream().readNBytes(12), UTF_8))
        .isEqualTo("HTTP/1.1 400");
  }

  @Test
  void oneCommandTooManyIsRefusedUntilACallerHangsUp() throws IOException {
    startEndlessCommands(STORE_THREADS);
    assertThat(post("/store", "{\"text\":\"a\"}"))
        .startsWith("HTTP/1.1 503")
        .contains("4 commands are running");

    hangUp();

    await().until(() -> post("/store", "{\"text\":\"a\"}").contains("{\"result\":"));
    await().until(() -> running.get() == 0);
  }

  @Test
  void aCommandMayStartAtTheMomentThatAnothersAnswerEnds() throws IOException {
    startEndlessCommands(STORE_THREADS - 1);
    String body = "{\"text\":\"a\"}";
    Socket next = open("POST /held", body, TOKEN, "Content-Length: " + body.length());
    await().until(held::isDone);

    assertThat(post("/then-held", body)).startsWith("HTTP/1.1 200");

    assertThat(new String(next.getInputStream().readAllBytes(), UTF_8)).startsWith("HTTP/1.1 200");
  }

  private static AdminCommand<AdminServerTest, Echo, Echo> echo(String path, CommandKind kind) {
    return new AdminCommand<>(path, kind, Echo.class, Echo.class, (test, echo, output) -> echo);
  }

  private Void streamForEver(NoArguments none, CommandOutput output) throws IOException {
    running.incrementAndGet();
    try {
      while (true) {
        output.item("x".repeat(10_000));
      }
    } finally {
      running.decrementAndGet();
    }
  }

  /** Their callers read nothing, so each command soon waits for its socket. */
  private void startEndlessCommands(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      open("POST /endless", "", TOKEN);
    }
    await().until(() -> running.get() == count);
  }

  private void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private String post(String path, String body, String... headers) throws IOException {
    List<String> all = new ArrayList<>(List.of(TOKEN, "Content-Length: " + body.length()));
    all.addAll(List.of(headers));
    return send("POST " + path, body, all.toArray(String[]::new));
  }

  private String send(String request, String body, String... headers) throws IOException {
    try (Socket socket = open(request, body, headers)) {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private Socket open(String request, String body, String... headers) throws IOException {
    Socket socket = new Socket("127.0.0.1", port);
    sockets.add(socket);
    socket.setSoTimeout(60_000);
    StringBuilder text = new StringBuilder(request + " HTTP/1.1\r\nConnection: close\r\n");
    Stream.of(headers).forEach(header -> text.append(header).append("\r\n"));
    socket.getOutputStream().write((text + "\r\n" + body).getBytes(UTF_8));
    return socket;
  }
}
