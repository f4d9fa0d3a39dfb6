package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.PathService;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.route.TextRules;
import io.headwater.storage.QueueFixture;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.zip.GZIPOutputStream;

/** An HTTP listener on a real queue and a free port, with the JDK's client. */
final class Gateway implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  static final String PATH = "/ingest/" + TABLE;
  static final String BLOBS = "main.iot.blobs";
  static final int KEY_CAPACITY = 4;
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  static final Router ROUTER =
      new Router(
          List.of(
              new Route(
                  new SourcePattern("button/#"),
                  new TableTemplate(TABLE),
                  new ReadRules(Format.JSON, true, "", Map.of(), "", TextRules.NONE, true, true),
                  ShapeRules.NONE),
              new Route(new SourcePattern("noise/#"), null, Format.JSON),
              new Route(new SourcePattern("raw/#"), new TableName(BLOBS), Format.RAW)),
          null);

  final QueueFixture queue;
  final Vertx vertx = Vertx.vertx();
  Ingest ingest;
  private final Limits limits;
  private final ListenerPort listenerPort;
  private RestListener listener;
  private String deployment;

  Gateway(Path directory, Limits limits) throws IOException {
    this(new QueueFixture(directory), limits);
  }

  Gateway(QueueFixture queue, Limits limits) throws IOException {
    this(queue, limits, ListenerPort.open(new Address("127.0.0.1", 0), limits));
  }

  Gateway(QueueFixture queue, Limits limits, ListenerPort listenerPort) throws IOException {
    this.listenerPort = listenerPort;
    this.queue = queue;
    this.limits = limits;
    start();
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }

  int port() {
    return listener.addresses().get(0).port();
  }

  String url(String path) {
    return "http://127.0.0.1:" + port() + path;
  }

  /** The status and the body, with a space between. */
  String post(String path, String body, String... headers) {
    return post(path, body.getBytes(UTF_8), headers);
  }

  String post(String path, byte[] body, String... headers) {
    return send(path, body, headers).join();
  }

  CompletableFuture<String> send(String path, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url(path)))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return CLIENT
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(response -> response.statusCode() + " " + response.body());
  }

  RawClient connect() throws IOException {
    return new RawClient(port());
  }

  long count(RefusalCounts.Outcome outcome) {
    return ingest.refusals().get(outcome);
  }

  /** The device's last refusal, if it has one. */
  List<String> refusals(String device) {
    return ingest.devices().all().stream()
        .filter(heard -> heard.name().equals(device) && heard.lastRefusal() != null)
        .map(heard -> heard.lastRefusal().text())
        .toList();
  }

  void awaitBudget(Predicate<Long> used) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(() -> used.test(ingest.budget().usedBytes()));
  }

  Future<Void> stop() {
    ingest.stopTaking();
    return vertx.undeploy(deployment);
  }

  void restart() throws IOException {
    stop().await();
    queue.restart();
    start();
  }

  @Override
  public void close() throws IOException {
    queue.gate().release();
    vertx.close().await();
    queue.close();
  }

  /** A service that stores its body in the usual table, and answers in plain text. */
  private static final class Lines implements PathService {
    @Override
    public boolean serves(String path) {
      return path.equals("/lines");
    }

    @Override
    public Reply add(Request request, Intake intake) throws Refusal {
      if (intake.add(new Message(TABLE, null, request.headers(), request.body()))
          instanceof Verdict.Refused refused) {
        throw refused.why();
      }
      return new Reply("text/plain", "stored".getBytes(UTF_8));
    }

    @Override
    public Reply error(String contentType, int status, String message) {
      return new Reply("text/plain", ("error " + status + ": " + message).getBytes(UTF_8));
    }
  }

  private void start() throws IOException {
    ingest = queue.ingest(ROUTER, limits);
    listener =
        new RestListener(
            ingest, IdempotencyKeys.load(ingest, KEY_CAPACITY), listenerPort, List.of(new Lines()));
    deployment = vertx.deployVerticle(listener).await();
  }
}
