package io.headwater.app.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The JDK's web server on loopback, with one file. */
final class FileServer implements AutoCloseable {
  /** Each request's method and the status of its answer, as in "GET 304". */
  final List<String> log = new CopyOnWriteArrayList<>();

  volatile Headers lastRequest;
  volatile boolean givesEtag = true;
  volatile boolean givesTime = true;
  volatile boolean takesHead = true;
  volatile boolean repeatsTimeIn304;

  /** Answers in place of the file, unless it is null. */
  volatile HttpHandler instead;

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private String content = "";
  private Instant modified = Instant.parse("2020-01-01T00:00:00Z");

  FileServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/pumps.yaml";
  }

  /** Returns the file's id. */
  synchronized String publish(String text) {
    return publish(text, 10);
  }

  synchronized String publish(String text, int secondsLater) {
    content = text;
    modified = modified.plusSeconds(secondsLater);
    return new FleetFile(text.getBytes(UTF_8)).id();
  }

  long downloads() {
    return log.stream().filter("GET 200"::equals).count();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void handle(HttpExchange exchange) throws IOException {
    lastRequest = exchange.getRequestHeaders();
    HttpHandler other = instead;
    try (exchange) {
      if (other == null) {
        serve(exchange);
      } else {
        log.add(exchange.getRequestMethod() + " other");
        other.handle(exchange);
      }
    }
  }

  private synchronized void serve(HttpExchange exchange) throws IOException {
    byte[] body = content.getBytes(UTF_8);
    String etag = "\"" + content.hashCode() + "\"";
    String since = exchange.getRequestHeaders().getFirst("If-Modified-Since");
    boolean isHead = exchange.getRequestMethod().equals("HEAD");
    boolean isUnchanged =
        givesEtag
            ? etag.equals(exchange.getRequestHeaders().getFirst("If-None-Match"))
            : since != null
                && !modified.isAfter(
                    DateTimeFormatter.RFC_1123_DATE_TIME.parse(since, Instant::from));
    int status = isHead && !takesHead ? 501 : isUnchanged ? 304 : 200;
    Headers headers = exchange.getResponseHeaders();
    if (givesEtag) {
      headers.add("ETag", etag);
    }
    if (givesTime && (status == 200 || repeatsTimeIn304)) {
      headers.add(
          "Last-Modified",
          DateTimeFormatter.RFC_1123_DATE_TIME.format(modified.atOffset(ZoneOffset.UTC)));
    }
    if (isHead) {
      headers.add("Content-Length", Integer.toString(body.length));
    }
    log.add(exchange.getRequestMethod() + " " + status);
    boolean hasBody = status == 200 && !isHead && body.length > 0;
    exchange.sendResponseHeaders(status, hasBody ? body.length : -1);
    if (hasBody) {
      exchange.getResponseBody().write(body);
    }
  }
}
