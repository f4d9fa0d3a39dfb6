package io.headwater.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Strings;
import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Credential;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import io.headwater.core.net.LenientRequest;
import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.Credentials.Redacted;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Text;
import io.headwater.rest.HttpError.Code;
import io.headwater.rest.RequestHead.Kind;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a request's line and headers, and refuses all that can be refused before its body. */
record HeadReader(Ingest ingest, Authenticator authenticator) {
  private static final CharSequence IDEMPOTENCY_KEY =
      HttpHeaders.createOptimized("idempotency-key");
  private static final List<CharSequence> TABLE_HEADERS =
      Message.TABLE_HEADERS.stream().map(HttpHeaders::createOptimized).toList();

  RequestHead ingestBody(HttpServerRequest request) throws HttpError {
    return records(Kind.BODY, request, sourceOf(request), null);
  }

  RequestHead ingestQuery(HttpServerRequest request) throws HttpError {
    Redacted<String> source = sourceOf(request);
    return takesGet(request, source.value())
        ? records(Kind.QUERY, request, source, null)
        : refuseIngestMethod(request);
  }

  RequestHead refuseIngestMethod(HttpServerRequest request) throws HttpError {
    boolean takesGet = takesGet(request, sourceOf(request).value());
    throw HttpError.wrongMethod(request, takesGet ? "GET, POST, PUT" : "POST, PUT");
  }

  RequestHead insert(HttpServerRequest request, String table) throws HttpError {
    return records(Kind.BODY, request, new Redacted<>(table, 0), table);
  }

  RequestHead token(HttpServerRequest request) throws HttpError {
    return serviceOrToken(request, TokenEndpoint.PATH, null);
  }

  /** Reads the head of a request for a service, or for a token if {@code service} is null. */
  RequestHead serviceOrToken(HttpServerRequest request, String path, @Nullable PathService service)
      throws HttpError {
    int maxBytes = service == null ? TokenEndpoint.MAX_FORM_BYTES : ingest.limits().requestBytes();
    requireFraming(request.headers(), maxBytes);
    Kind kind = service == null ? Kind.TOKEN : Kind.SERVICE;
    List<Header> tables = tableHeaders(request);
    boolean gzip = isGzip(request.headers());
    return new RequestHead(
        kind, path, null, tables, 0, service, contentType(request), maxBytes, gzip, null);
  }

  /** Reads the head of a write of InfluxDB's lines, which stores only the given parameters. */
  RequestHead lines(HttpServerRequest request, String source, List<Header> parameters)
      throws HttpError {
    int maxBytes = ingest.limits().requestBytes();
    requireFraming(request.headers(), maxBytes);
    List<Header> stored = tableHeaders(request);
    stored.addAll(parameters);
    boolean gzip = isGzip(request.headers());
    return new RequestHead(
        Kind.LINES, source, null, stored, 0, null, contentType(request), maxBytes, gzip, null);
  }

  /** Reads the head of a request that stores nothing, and need not state a length. */
  RequestHead withOptionalBody(
      Kind kind, HttpServerRequest request, List<Header> parameters, int maxBytes)
      throws HttpError {
    if (request.headers().contains(HttpHeaders.TRANSFER_ENCODING)) {
      requireFraming(request.headers(), maxBytes);
    }
    return new RequestHead(kind, "", null, parameters, 0, null, "", maxBytes, false, null);
  }

  RequestHead catalog(HttpServerRequest request) throws HttpError {
    String path =
        UrlText.decodePath(Credentials.outOfPath(LenientRequest.pathAsSent(request)).value());
    return new RequestHead(Kind.CATALOG, path, null, List.of(), 0, null, "", 0, false, null);
  }

  /** The source that a request under {@code /ingest} names, without credentials. */
  static Redacted<String> sourceOf(HttpServerRequest request) throws HttpError {
    String path = LenientRequest.pathAsSent(request);
    String source = path.substring(Math.min(path.length(), "/ingest/".length()));
    // Redact twice: a secret may hold an escaped &, and its parameter's name may be escaped.
    Redacted<String> raw = Credentials.outOfPath(source);
    Redacted<String> decoded = Credentials.outOfPath(UrlText.decodePath(raw.value()));
    return new Redacted<>(decoded.value(), raw.leftOut() + decoded.leftOut());
  }

  /** Whether the routes pick the request's table, by the source in its path. */
  static boolean isRoutedBySource(HttpServerRequest request) {
    return (LenientRequest.pathAsSent(request) + "/").startsWith("/ingest/")
        && TABLE_HEADERS.stream().noneMatch(request.headers()::contains);
  }

  static String contentType(HttpServerRequest request) {
    return Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), "");
  }

  private boolean takesGet(HttpServerRequest request, String source) {
    return isRoutedBySource(request) && ingest.router().takesHttpGet(source);
  }

  private RequestHead records(
      Kind kind, HttpServerRequest request, Redacted<String> source, @Nullable String table)
      throws HttpError {
    MultiMap headers = request.headers();
    int maxBytes = ingest.limits().requestBytes();
    if (kind == Kind.QUERY) {
      requireNoBody(headers);
    } else {
      requireFraming(headers, maxBytes);
    }
    List<Header> stored = storedHeaders(request, kind == Kind.QUERY);
    int sent = stored.size();
    stored.removeIf(parameter -> isSignInToken(parameter, source.value()));
    return new RequestHead(
        kind,
        source.value(),
        table,
        stored,
        sent - stored.size() + source.leftOut(),
        null,
        contentType(request),
        maxBytes,
        isGzip(headers),
        Strings.emptyToNull(headers.get(IDEMPOTENCY_KEY)));
  }

  private boolean isSignInToken(Header parameter, String source) {
    return Credentials.isTokenParameter(parameter.name())
        && (ingest.router().takesUrlToken(source)
            || !authenticator.clientNamedBy(new Credential.Bearer(parameter.text())).isEmpty());
  }

  private static void requireNoBody(MultiMap headers) throws HttpError {
    String length = headers.get(HttpHeaders.CONTENT_LENGTH);
    if (headers.contains(HttpHeaders.TRANSFER_ENCODING)
        || (length != null && Long.parseLong(length) > 0)) {
      throw HttpError.badRequest("a GET's record is its query: send a body with POST");
    }
  }

  private static void requireFraming(MultiMap headers, int maxBytes) throws HttpError {
    if (headers.contains(HttpHeaders.TRANSFER_ENCODING)) {
      String coding = String.join(", ", headers.getAll(HttpHeaders.TRANSFER_ENCODING));
      if (!coding.equalsIgnoreCase("chunked")) {
        throw HttpError.badRequest(
            "the Transfer-Encoding " + Text.quote(coding) + " is not supported: use chunked");
      }
      return;
    }
    String length = headers.get(HttpHeaders.CONTENT_LENGTH);
    if (length == null) {
      throw new HttpError(
          Code.LENGTH_REQUIRED,
          "the request has no body, or does not say how long it is:"
              + " send Content-Length or Transfer-Encoding: chunked");
    }
    // The HTTP decoder has already refused a length that is not a number.
    if (Long.parseLong(length) > maxBytes) {
      throw HttpError.tooLarge("the body of " + length + " bytes", maxBytes);
    }
  }

  private static boolean isGzip(MultiMap headers) throws HttpError {
    if (!headers.contains(HttpHeaders.CONTENT_ENCODING)) {
      return false;
    }
    String coding = String.join(", ", headers.getAll(HttpHeaders.CONTENT_ENCODING));
    return switch (coding.toLowerCase(Locale.ROOT)) {
      case "gzip", "x-gzip" -> true;
      case "identity", "" -> false;
      default ->
          throw new HttpError(
              Code.UNSUPPORTED_ENCODING,
              "the Content-Encoding " + Text.quote(coding) + " is not supported: use gzip or none");
    };
  }

  private static List<Header> tableHeaders(HttpServerRequest request) {
    List<Header> stored = new ArrayList<>(0);
    for (CharSequence name : TABLE_HEADERS) {
      String table = request.getHeader(name);
      if (table != null && !table.isEmpty()) {
        stored.add(new Header(name.toString(), table.getBytes(ISO_8859_1)));
      }
    }
    return stored;
  }

  private static List<Header> storedHeaders(HttpServerRequest request, boolean isGet)
      throws HttpError {
    List<Header> stored = tableHeaders(request);
    Header contentType = Message.contentTypeHeader(request.getHeader(HttpHeaders.CONTENT_TYPE));
    if (contentType != null && !isGet) {
      stored.add(contentType);
    }
    String query = request.query();
    if (query != null) {
      stored.addAll(UrlText.parameters(query));
    }
    return stored;
  }
}
