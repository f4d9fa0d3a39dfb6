package io.headwater.app.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FleetDownloaderTest {
  private static final String OK = "HTTP/1.1 200 OK\r\nConnection: close\r\n";
  private static final String FILE = "routes: []\n";
  private static final Duration PATIENT = Duration.ofSeconds(30);

  private final List<AutoCloseable> servers = new ArrayList<>();
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong metered = new AtomicLong();

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable server : servers) {
      server.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnchangedFileCostsOneSmallConditionalRequest(boolean givesEtag) throws Exception {
    FileServer server = server();
    server.givesEtag = givesEtag;
    server.publish(FILE + "#".repeat(20_000));
    FleetDownloader downloader = downloader(server.url(), PATIENT);

    FleetFile first = downloader.download(null);
    assertThat(metered.getAndSet(0)).isBetween(20_000L, 21_000L);
    assertThat(downloader.download(first)).isSameAs(first);
    assertThat(metered.get()).isBetween(200L, 500L);
    String id = server.publish(FILE);

    assertThat(downloader.download(first).id()).isEqualTo(id);
    assertThat(server.log).containsExactly("GET 200", "GET 304", "GET 200");
  }

  @Test
  void anOldFileThatIsPutBackWithItsOldTimeIsSeenWithinAnHour() throws Exception {
    FileServer server = server();
    server.givesEtag = false;
    server.publish("routes: [new]");
    FleetDownloader downloader = downloader(server.url(), PATIENT);
    FleetFile newer = downloader.download(null);
    nanos.addAndGet(TimeUnit.HOURS.toNanos(1));
    assertThat(downloader.download(newer)).isSameAs(newer);

    String old = server.publish("routes: [old]", -100);
    nanos.addAndGet(TimeUnit.HOURS.toNanos(1));

    assertThat(downloader.download(newer).id()).isEqualTo(old);
    assertThat(server.log).containsExactly("GET 200", "HEAD 200", "HEAD 200", "GET 200");
  }

  @Test
  void itIsSeenAtOnceIfThe304GivesItsTimeAndAServerNeedNotTakeHead() throws Exception {
    FileServer server = server();
    server.givesEtag = false;
    server.takesHead = false;
    server.repeatsTimeIn304 = true;
    server.publish("routes: [new]");
    FleetDownloader downloader = downloader(server.url(), PATIENT);
    FleetFile newer = downloader.download(null);
    String old = server.publish("routes: [old]", -100);
    downloader.compareNext();

    assertThat(downloader.download(newer).id()).isEqualTo(old);
    assertThat(server.log).containsExactly("GET 200", "HEAD 501", "GET 304", "GET 200");
  }

  @Test
  void aTimeIsNotTrustedWithinItsOwnSecond() throws Exception {
    String time = "Wed, 04 Mar 2026 07:15:00 GMT\r\n";
    String head = OK + "Date: " + time + "Last-Modified: " + time + "Content-Length: 2\r\n\r\n";

    assertThat(downloader(raw(head + "ab"), PATIENT).download(null).validators().isEmpty())
        .isTrue();
  }

  @Test
  void anEmptyAnswerDoesNotStandForTheFileWhoseEtagItHas() throws Exception {
    FleetFile empty =
        downloader(raw(OK + "ETag: \"real\"\r\nContent-Length: 0\r\n\r\n"), PATIENT).download(null);

    assertThat(empty.size()).isZero();
    assertThat(empty.validators().isEmpty()).isTrue();
  }

  @Test
  void aServerThatGivesNoValidatorIsNoticed() throws Exception {
    FileServer server = server();
    server.givesEtag = false;
    server.givesTime = false;
    server.publish(FILE);
    FleetDownloader downloader = downloader(server.url(), PATIENT);

    FleetFile file = downloader.download(downloader.download(null));
    assertThat(downloader.downloadsEachTime()).isFalse();
    downloader.download(file);

    assertThat(downloader.downloadsEachTime()).isTrue();
  }

  @Test
  void aFileThatIsTooLargeIsNotAskedForAgainUntilItChanges() throws Exception {
    FileServer server = server();
    server.publish("#".repeat(FleetFile.MAX_BYTES + 1));
    FleetDownloader downloader = downloader(server.url(), PATIENT);

    assertThat(failure(downloader)).hasMessageContaining("too large");
    assertThat(failure(downloader)).hasMessageContaining("too large");
    assertThat(metered.get()).isLessThan(2000);
    server.publish("#".repeat(FleetFile.MAX_BYTES));

    assertThat(downloader.download(null).size()).isEqualTo(FleetFile.MAX_BYTES);
    assertThat(server.log).containsExactly("GET 200", "GET 304", "GET 200");
  }

  static Stream<Arguments> badAnswers() throws IOException {
    String gzip = OK + "Content-Encoding: gzip\r\n\r\n";
    String whole = gzip(FILE);
    return Stream.of(
        Arguments.of("cut short", Problem.UNREACHABLE, OK + "Content-Length: 99\r\n\r\n" + FILE),
        Arguments.of(
            "No whole answer",
            Problem.UNREACHABLE,
            OK + "Transfer-Encoding: chunked\r\n\r\nb\r\n" + FILE + "\r\n"),
        Arguments.of(
            "cut short", Problem.UNREACHABLE, gzip + whole.substring(0, whole.length() - 4)),
        Arguments.of("too large", Problem.OTHER, gzip + gzip("#".repeat(8 << 20))),
        Arguments.of("too large", Problem.OTHER, OK + "\r\n" + "#".repeat(2 << 20)),
        Arguments.of("web page", Problem.INTERCEPTED, OK + "\r\n\n <!DOCTYPE html>\nroutes: []"),
        Arguments.of("HTTP 511", Problem.INTERCEPTED, "HTTP/1.1 511 Sign in\r\n\r\n"),
        Arguments.of("HTTP 206", Problem.OTHER, "HTTP/1.1 206 Part\r\n\r\n" + FILE),
        Arguments.of("HTTP 304", Problem.OTHER, "HTTP/1.1 304 Unasked\r\n\r\n"),
        Arguments.of("HTTP 403", Problem.CREDENTIALS, "HTTP/1.1 403 No\r\n\r\nsig=hidden"),
        Arguments.of("HTTP 404", Problem.OTHER, "HTTP/1.1 404 No\r\n\r\n" + FILE),
        Arguments.of("HTTP 429", Problem.THROTTLED, "HTTP/1.1 429 Later\r\n\r\n"),
        Arguments.of("No whole answer", Problem.UNREACHABLE, ""));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("badAnswers")
  void aBadAnswerGivesNoFile(String words, Problem problem, String answer) throws IOException {
    DeliveryFailure failure = failure(downloader(raw(answer) + "?sig=hidden", PATIENT));

    assertThat(failure).hasMessageContaining(words).hasMessageNotContaining("hidden");
    assertThat(failure.problem()).isEqualTo(problem);
  }

  @Test
  void aCompressedOrChunkedFileIsRead() throws Exception {
    for (String rest :
        List.of(
            "Content-Encoding: gzip\r\n\r\n" + gzip(FILE),
            "Transfer-Encoding: chunked\r\n\r\nb\r\n" + FILE + "\r\n0\r\n\r\n")) {
      FleetFile file = downloader(raw(OK + rest, ""), PATIENT).download(null);
      assertThat(file.content()).asString(UTF_8).isEqualTo(FILE);
    }
  }

  @Test
  void aBodyWithNoStatedEndIsTakenOnlyIfItComesTwiceAlike() throws Exception {
    String whole = OK + "\r\n" + FILE + "clients: {}\n";
    FleetDownloader downloader = downloader(raw(OK + "\r\n" + FILE, whole), PATIENT);

    assertThat(failure(downloader)).hasMessageContaining("cut short");
    assertThat(downloader.download(null).content()).asString(UTF_8).endsWith("clients: {}\n");
  }

  @Test
  void noRedirectIsFollowedSoTheLoginGoesNowhereElse() throws IOException {
    FileServer elsewhere = server();
    String answer = "HTTP/1.1 302 Found\r\nLocation: " + elsewhere.url() + "?sig=hidden\r\n\r\n";

    assertThat(failure(downloader(raw(answer), PATIENT)))
        .hasMessageEndingWith("a redirect to '" + elsewhere.url() + "'");
    assertThat(elsewhere.log).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {OK + "X-Endless: ", OK + "Content-Length: 99999\r\n\r\n"})
  void anAnswerThatDripsIsCutOff(String start) throws IOException {
    String url =
        serve(
            (number, out) -> {
              out.write(start.getBytes(ISO_8859_1));
              while (true) {
                out.write('#');
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
              }
            });

    assertThat(failure(downloader(url, Duration.ofMillis(200))).problem())
        .isEqualTo(Problem.TIMEOUT);
  }

  private static DeliveryFailure failure(FleetDownloader downloader) {
    DeliveryFailure failure =
        catchThrowableOfType(DeliveryFailure.class, () -> downloader.download(null));
    assertThat(failure).as("the failure").isNotNull();
    return failure;
  }

  private FleetDownloader downloader(String url, Duration timeout) {
    UrlFile file = new UrlFile(URI.create(url), "Bearer abc");
    FleetSettings settings = new FleetSettings(file, Duration.ofMinutes(15), timeout, "main");
    return new FleetDownloader(settings, new Egress(Map.of(), metered::addAndGet), nanos::get);
  }

  private FileServer server() throws IOException {
    FileServer server = new FileServer();
    servers.add(server);
    return server;
  }

  private static String gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toString(ISO_8859_1);
  }

  /**
   * The URL of a server that gives these bytes to one connection each, and then repeats the last.
   */
  private String raw(String... answers) throws IOException {
    return serve(
        (number, out) ->
            out.write(answers[Math.min(number, answers.length - 1)].getBytes(ISO_8859_1)));
  }

  private interface Answer {
    void write(int number, OutputStream out) throws IOException;
  }

  private String serve(Answer answer) throws IOException {
    ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    servers.add(server);
    Runnable loop =
        () -> {
          for (int number = 0; !server.isClosed(); number++) {
            try (Socket socket = server.accept()) {
              new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1))
                  .lines()
                  .takeWhile(line -> !line.isEmpty())
                  .forEach(line -> {});
              answer.write(number, socket.getOutputStream());
            } catch (IOException hungUp) {
              // The client has given up, or the test is over.
            }
          }
        };
    new Thread(loop).start();
    return "http://127.0.0.1:" + server.getLocalPort() + "/pumps.yaml";
  }
}
