package io.headwater.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.auth.Credential;
import io.headwater.core.format.form.FormDecoder;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.Credentials.Redacted;
import io.headwater.core.route.Router;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Text;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a request's line and headers ask for.
 *
 * @param source the path, for a service or a token
 * @param table the table in Zerobus's insert path, or null for {@code /ingest}
 * @param headers the table header, a content type that bears on reading, and the query parameters:
 *     all that is stored of the head
 * @param credentialsLeftOut those in the path, and sign-in tokens in the query. The core finds the
 *     others.
 * @param service the one that serves the path, if any
 */
record RequestHead(
    Kind kind,
    String source,
    @Nullable String table,
    List<Header> headers,
    int credentialsLeftOut,
    @Nullable PathService service,
    String contentType,
    int maxBodyBytes,
    boolean gzip,
    boolean expectsContinue,
    @Nullable String idempotencyKey) {

  private static final Pattern INSERT_PATH = Pattern.compile("/zerobus/v1/tables/([^/]+)/insert/?");
  private static final CharSequence IDEMPOTENCY_KEY =
      HttpHeaders.createOptimized("idempotency-key");
  private static final List<CharSequence> TABLE_HEADERS =
      Message.TABLE_HEADERS.stream().map(HttpHeaders::createOptimized).toList();
  private static final Header CURLS_TYPE =
      Header.of(Envelope.CONTENT_TYPE_HEADER, "application/x-www-form-urlencoded");
  private static final Header QUERY_TYPE =
      Header.of(Envelope.CONTENT_TYPE_HEADER, ContentType.QUERY);

  /** What is done with a request. */
  enum Kind {
    /** Its body holds records. */
    BODY,
    /** Its query parameters are the record. */
    QUERY,
    SERVICE,
    TOKEN
  }

  /** Reads the head, and refuses all that can be refused before the body is sent. */
  static RequestHead read(
      HttpServerRequest request,
      @Nullable PathService service,
      Limits limits,
      Router router,
      ListenerPort listenerPort)
      throws HttpError {
    if (request.decoderResult().isFailure()) {
      throw HttpError.malformed(request.decoderResult().cause());
    }
    String path = Objects.requireNonNullElse(request.path(), "");
    if (service == null && !path.equals(TokenEndpoint.PATH)) {
      return readRecordsHead(request, path, limits, router, listenerPort);
    }
    int maxBytes = service == null ? TokenEndpoint.MAX_FORM_BYTES : limits.requestBytes();
    requireMethod(request.method(), false, false);
    requireFraming(request.headers(), maxBytes);
    return new RequestHead(
        service == null ? Kind.TOKEN : Kind.SERVICE,
        path,
        null,
        tableHeaders(request),
        0,
        service,
        contentType(request),
        maxBytes,
        isGzip(request.headers()),
        expectsContinue(request),
        null);
  }

  static String contentType(HttpServerRequest request) {
    return Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), "");
  }

  boolean isGet() {
    return kind == Kind.QUERY;
  }

  /** Whether its source goes through the routes. */
  boolean isIngest() {
    return service == null && kind != Kind.TOKEN && table == null;
  }

  private static RequestHead readRecordsHead(
      HttpServerRequest request,
      String path,
      Limits limits,
      Router router,
      ListenerPort listenerPort)
      throws HttpError {
    Redacted<String> inPath = IngestPath.sourceOf(path);
    String table = inPath == null ? insertTable(Credentials.outOfPath(path).value()) : null;
    String source = inPath == null ? Objects.requireNonNull(table) : inPath.value();
    MultiMap headers = request.headers();
    boolean takesGet =
        table == null
            && !request.method().equals(HttpMethod.POST)
            && TABLE_HEADERS.stream().noneMatch(headers::contains)
            && router.takesHttpGet(source);
    boolean isGet = takesGet && request.method().equals(HttpMethod.GET);
    if (isGet) {
      requireNoBody(headers);
    } else {
      requireMethod(request.method(), table == null, takesGet);
      requireFraming(headers, limits.requestBytes());
    }
    List<Header> stored = storedHeaders(request, isGet);
    int sent = stored.size();
    stored.removeIf(
        parameter ->
            Credentials.isTokenParameter(parameter.name())
                && (router.takesUrlToken(source)
                    || !listenerPort
                        .authenticator()
                        .clientNamedBy(new Credential.Bearer(parameter.text()))
                        .isEmpty()));
    String key = headers.get(IDEMPOTENCY_KEY);
    return new RequestHead(
        isGet ? Kind.QUERY : Kind.BODY,
        source,
        table,
        stored,
        sent - stored.size() + (inPath == null ? 0 : inPath.leftOut()),
        null,
        contentType(request),
        limits.requestBytes(),
        isGzip(headers),
        expectsContinue(request),
        key == null || key.isEmpty() ? null : key);
  }

  Message message(byte[] body) throws HttpError {
    if (!isGet()) {
      // curl labels JSON as a form, which is not worth storing with every record.
      boolean isJson = body.length > 0 && (body[0] == '{' || body[0] == '[');
      List<Header> stored =
          isJson && headers.contains(CURLS_TYPE)
              ? headers.stream().filter(header -> !header.equals(CURLS_TYPE)).toList()
              : headers;
      return new Message(source, table, stored, body);
    }
    if (headers.isEmpty()) {
      throw HttpError.from(FormDecoder.noFields());
    }
    return new Message(source, null, List.of(QUERY_TYPE), UrlText.form(headers));
  }

  private static String insertTable(String path) throws HttpError {
    Matcher insert = INSERT_PATH.matcher(path);
    if (!insert.matches()) {
      throw new HttpError(
          HttpError.Code.NOT_FOUND,
          "nothing is served at "
              + Text.quote(path)
              + ": POST to /ingest/{source} or /zerobus/v1/tables/{table}/insert");
    }
    return UrlText.decodePath(insert.group(1));
  }

  private static void requireMethod(HttpMethod method, boolean takesPut, boolean takesGet)
      throws HttpError {
    if (!method.equals(HttpMethod.POST) && !(takesPut && method.equals(HttpMethod.PUT))) {
      throw HttpError.wrongMethod(
          method.name(), (takesGet ? "GET, " : "") + (takesPut ? "POST, PUT" : "POST"));
    }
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
          HttpError.Code.LENGTH_REQUIRED,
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
              HttpError.Code.UNSUPPORTED_ENCODING,
              "the Content-Encoding " + Text.quote(coding) + " is not supported: use gzip or none");
    };
  }

  private static boolean expectsContinue(HttpServerRequest request) {
    return request.version() == HttpVersion.HTTP_1_1
        && request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true);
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
