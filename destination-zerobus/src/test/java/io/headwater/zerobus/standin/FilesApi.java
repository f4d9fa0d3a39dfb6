package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads of files in volumes. As documented, a file has a time and a length but no ETag, and neither
 * If-None-Match nor If-Modified-Since is read.
 */
final class FilesApi {
  static final String PREFIX = "/api/2.0/fs/files";

  private record Upload(byte[] content, Instant time) {}

  private final Map<String, Upload> files = new HashMap<>();
  private Instant clock = Instant.parse("2026-03-01T00:00:00Z");

  /** The method of each request that had a good token. */
  final List<String> requests = new ArrayList<>();

  void upload(String path, String content) {
    clock = clock.plusSeconds(1);
    files.put(path, new Upload(content.getBytes(UTF_8), clock));
  }

  /** Answers the request, or returns false if there is no such file. */
  boolean serve(HttpServerRequest request, HttpServerResponse response) {
    requests.add(request.method().name());
    Upload file = files.get(URI.create(request.path()).getPath().substring(PREFIX.length()));
    if (file == null) {
      return false;
    }
    String time = DateTimeFormatter.RFC_1123_DATE_TIME.format(file.time().atOffset(ZoneOffset.UTC));
    response
        .putHeader("content-type", "application/octet-stream")
        .putHeader("content-length", Integer.toString(file.content().length))
        .putHeader("last-modified", time)
        .end(request.method() == HttpMethod.HEAD ? Buffer.buffer() : Buffer.buffer(file.content()));
    return true;
  }
}
