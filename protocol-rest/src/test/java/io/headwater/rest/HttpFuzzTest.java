package io.headwater.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.headwater.core.auth.Credential;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Gunzip;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.route.Router;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.text.Sizes;
import io.headwater.rest.RequestHead.Kind;
import io.headwater.rest.influx.LineWrite;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes give a result or an HttpError. JAZZER_FUZZ=1 fuzzes; else the seeds are replayed. */
@Tag("slow")
class HttpFuzzTest {
  private static final HeadReader HEADS =
      new HeadReader(
          new MemoryFixture().ingest(HttpGateway.ROUTER, Limits.DEFAULTS),
          new TestClients().listenerPort(null, true, Limits.DEFAULTS).authenticator());
  private static final int MAX_UNPACKED = Sizes.MB;
  private static final Sender LINE_SENDER = new Sender(LineWrite.PROTOCOL, "fuzzer");
  private static final Router LINE_ROUTER =
      new Router(TestConfig.routes("match: influx/a/+, table: " + TestGateway.TABLE), null);

  static Stream<byte[]> seeds() throws IOException {
    return Stream.concat(
        Stream.of(HttpGateway.gzip("{\"a\":1}")),
        Stream.of(
                RawHttpClient.post(
                    "/ingest/a%20b?x=%C3%A9&token=t",
                    "{}",
                    "Content-Encoding: gzip",
                    "Content-Type: text/csv",
                    "Authorization: Basic YTpi"),
                "POST /zerobus/v1/tables/a.b.c/insert HTTP/1.1\r\n"
                    + "Transfer-Encoding: chunked\r\n\r\n",
                "GET /ingest/button/a?n=1.5&s=x HTTP/1.0\r\n"
                    + "Accept-Language: en\r\n"
                    + "Host: a.b:1\r\n\r\n",
                RawHttpClient.post("/write?db=a%2Fb&precision=s&u=a&p=%41", "m v=1"),
                RawHttpClient.head("/api/v2/write?bucket=a", 0, "Authorization: Token a:b"),
                "# c\na/b,t=\\  s=\"x\ny\",n=1i 1772608509123456789\r\nc s=\"\nd,t= v=1",
                "q=CREATE+DATABASE+%22a%22",
                RawHttpClient.head(TokenEndpoint.PATH, 5),
                "grant_type=client_credentials&client_id=a&client_secret=%41&authorization_details="
                    + "[{\"object_type\":\"TABLE\",\"object_full_path\":\"a.b.c\"}]")
            .map(text -> text.getBytes(UTF_8)));
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void parsesOrRefuses(byte[] input) {
    byte[] bytes = input == null ? new byte[0] : input;
    for (Parser parser :
        List.<Parser>of(
            HttpFuzzTest::gzip,
            HttpFuzzTest::url,
            HttpFuzzTest::form,
            HttpFuzzTest::head,
            HttpFuzzTest::lines,
            HttpFuzzTest::statement)) {
      try {
        parser.parse(bytes);
      } catch (HttpError refused) {
        assertThat(refused.code().status()).isBetween(400, 499);
      }
    }
  }

  private interface Parser {
    void parse(byte[] bytes) throws HttpError;
  }

  private static void gzip(byte[] bytes) {
    try {
      OptionalInt size = Gunzip.measure(bytes, MAX_UNPACKED);
      assertThat(Gunzip.unpack(bytes, size.orElse(0)).length).isLessThanOrEqualTo(MAX_UNPACKED);
    } catch (IOException refused) {
      // The listener answers this one with 400.
    }
  }

  private static void url(byte[] bytes) throws HttpError {
    String text = new String(bytes, ISO_8859_1);
    assertThat(UrlText.parameters(text)).hasSizeLessThanOrEqualTo(100);
    assertThat(UrlText.decodePath(text).length()).isLessThanOrEqualTo(text.length());
  }

  private static void form(byte[] bytes) throws HttpError {
    assertThat(TokenForm.read(null, bytes).readings()).hasSizeBetween(1, 2);
  }

  /** Each line's source has three levels, and no wildcard. */
  private static void lines(byte[] bytes) throws HttpError {
    MemoryFixture store = new MemoryFixture();
    Intake intake = store.ingest(LINE_ROUTER, Limits.DEFAULTS).begin(LINE_SENDER);
    try {
      new LineWrite(intake, Limits.DEFAULTS)
          .add(new Message("influx/a", null, List.of(), bytes), new ContentType(""));
    } catch (Refusal refused) {
      throw HttpError.from(refused);
    }
    intake.commit().join();
    assertThat(store.deadLetters()).noneMatch(letter -> letter.table() == null);
    assertThat(store.records(TestGateway.TABLE))
        .allMatch(record -> record.envelope().source().matches("influx/a/[^/+#\\p{Cntrl}]+"));
  }

  private static void statement(byte[] bytes) throws HttpError {
    RequestHead head =
        new RequestHead(Kind.STATEMENT, "", null, List.of(), 0, null, "", 0, false, null);
    assertThat(InfluxEndpoints.answerQuery(head, bytes).body()).isNotEmpty();
  }

  private static void head(byte[] bytes) throws HttpError {
    EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder());
    channel.writeInbound(Unpooled.wrappedBuffer(bytes));
    HttpRequest decoded = channel.readInbound();
    channel.finishAndReleaseAll();
    if (decoded != null && decoded.decoderResult().isSuccess()) {
      HttpServerRequest request = asVertx(decoded);
      if (InfluxEndpoints.serves(request)) {
        assertThat(InfluxEndpoints.credential(request)).isNotNull();
        assertThat(InfluxEndpoints.write(HEADS, request, "db").source()).matches("influx/[^/+#]+");
        return;
      }
      RequestHead head =
          request.method().equals(HttpMethod.GET)
              ? HEADS.ingestQuery(request)
              : HEADS.ingestBody(request);
      assertThat(head.message(bytes).source()).isEqualTo(head.source());
      assertThat(Credential.ofAuthorization(request.getHeader("authorization"))).isNotNull();
      UrlText.token(request.query());
      BrowserGuard.requireNoPage(request);
    }
  }

  /** With no socket, which would make fuzzing a hundred times slower. */
  private static HttpServerRequest asVertx(HttpRequest request) throws HttpError {
    MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    try {
      request.headers().forEach(header -> headers.add(header.getKey(), header.getValue()));
    } catch (IllegalArgumentException invalid) {
      throw HttpError.malformed(invalid);
    }
    String[] uri = request.uri().split("\\?", 2);
    return (HttpServerRequest)
        Proxy.newProxyInstance(
            HttpFuzzTest.class.getClassLoader(),
            new Class<?>[] {HttpServerRequest.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "method" -> HttpMethod.valueOf(request.method().name());
                  case "uri" -> request.uri();
                  case "query" -> uri.length == 2 ? uri[1] : null;
                  case "headers" -> headers;
                  case "getHeader" -> headers.get((CharSequence) arguments[0]);
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
