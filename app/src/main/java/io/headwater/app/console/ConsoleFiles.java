package io.headwater.app.console;

import com.google.common.io.Resources;
import io.headwater.app.admin.AdminRoute;
import io.headwater.app.admin.AdminRoute.Access;
import io.headwater.app.admin.GzipReply;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The console's own files, from the jar. */
final class ConsoleFiles {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private static final List<String> MODULES =
      List.of(
          "api",
          "capture",
          "charts",
          "destinations",
          "devices",
          "dom",
          "format",
          "letters",
          "logs",
          "main",
          "outlook",
          "overview",
          "problems",
          "site",
          "trials",
          "unrouted",
          "uplink",
          "widgets");

  private ConsoleFiles() {}

  static List<AdminRoute> routes() {
    List<AdminRoute> routes = new ArrayList<>();
    routes.add(route("/", "index.html", "text/html"));
    routes.add(route("/console/console.css", "console.css", "text/css"));
    routes.add(route("/console/icon.svg", "icon.svg", "image/svg+xml"));
    for (String module : MODULES) {
      routes.add(route("/console/" + module + ".js", module + ".js", "text/javascript"));
    }
    return routes;
  }

  private static AdminRoute route(String path, String file, String type) {
    byte[] content = read(file);
    String tag = "W/\"" + UUID.nameUUIDFromBytes(content) + "\"";
    return new AdminRoute(
        HttpMethod.GET, path, Access.PAGE, match -> send(match.request(), type, tag, content));
  }

  private static void send(HttpServerRequest request, String type, String tag, byte[] content) {
    request
        .response()
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("X-Frame-Options", "DENY")
        .putHeader("Referrer-Policy", "no-referrer")
        .putHeader("Cross-Origin-Opener-Policy", "same-origin")
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
        .putHeader(HttpHeaders.ETAG, tag);
    if (tag.equals(request.getHeader(HttpHeaders.IF_NONE_MATCH))) {
      request.response().setStatusCode(304).end();
    } else {
      GzipReply.send(request, type + "; charset=utf-8", content);
    }
  }

  private static byte[] read(String file) {
    try {
      return Resources.toByteArray(Resources.getResource(ConsoleFiles.class, file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
