package io.headwater.system.meter;

import static io.headwater.system.meter.CountedSite.HIDDEN_TABLE;
import static io.headwater.system.meter.CountedSite.TABLE;

import io.headwater.core.testing.Await;
import io.headwater.zerobus.standin.TokenAnswer;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The kinds of traffic that the meter must get right. Each ends with nothing queued. */
final class Traffic {
  /** The destination's keys, which make retries quick. */
  static final String[] KEYS = {
    "flush_period: 1ms", "max_backoff: 20ms", "ack_timeout: 3s", "connect_timeout: 5s"
  };

  private static final String ROTATION = "Stream expired. Error Code: 6002, Error State: 0.";
  private static final int ATTEMPT_BYTES = 5000;
  private static final Duration QUICKLY = Duration.ofMillis(2);

  private final CountedSite site;
  private final int repeats;

  Traffic(CountedSite site, int repeats) {
    this.site = site;
    this.repeats = repeats;
  }

  void oneRow() {
    site.post(TABLE, "{\"n\":1}");
    // The stand-in knows sooner than the status does.
    int stored = site.standIn.rows(TABLE).size();
    Await.until(
        "the row is stored",
        QUICKLY,
        () -> site.standIn.rows(TABLE).size() > stored || site.gateway.count("queued") == 0);
  }

  void firstRow() {
    oneRow();
    site.gateway.awaitDrained();
  }

  void backlog() {
    site.postRows(500 * repeats);
    site.gateway.awaitDrained();
  }

  void trickle() {
    IntStream.range(0, 4 * repeats).forEach(unused -> oneRow());
    site.gateway.awaitDrained();
  }

  void shortStreams() {
    site.standIn.failStreamsAfter(1, GrpcStatus.UNAVAILABLE, ROTATION);
    IntStream.range(0, repeats).forEach(unused -> oneRow());
    heal();
  }

  void failedSignIns() {
    site.standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS);
    site.standIn.expireTokens();
    failToOpen();
  }

  void failedOpens() {
    site.standIn.refuseOpens(GrpcStatus.UNAVAILABLE, "Try again later.");
    failToOpen();
  }

  /** The server takes a window of rows, and then ends the stream with no ack. */
  void resends() {
    site.standIn.holdAcks();
    site.postRows(1000);
    for (int i = 0; i < repeats / 2; i++) {
      awaitMore(() -> (int) site.standIn.counts().batchesReceived(), 1);
      site.standIn.failStreams(GrpcStatus.INTERNAL, "Internal error.");
    }
    heal();
  }

  void badRowSearch() {
    site.standIn.hideSchemas();
    site.post(
        HIDDEN_TABLE,
        IntStream.range(0, 20 * repeats)
            .mapToObj(n -> n % 50 == 7 ? "{\"n\":\"bad\"}" : "{\"n\":" + n + "}")
            .collect(Collectors.joining("\n")));
    site.gateway.awaitDrained();
    heal();
  }

  /** No byte moves until the stream has timed out, and the next one is being opened. */
  void deadLink() {
    site.proxy.stall();
    site.postRows(5000);
    awaitMore(() -> site.proxy.connections().size(), 1);
  }

  void linkReturns() {
    site.proxy.reset();
    site.proxy.resume();
    site.gateway.awaitDrained();
  }

  private void failToOpen() {
    site.standIn.failStreams(GrpcStatus.UNAVAILABLE, ROTATION);
    site.post(TABLE, "{\"n\":1}");
    awaitMore(() -> (int) (site.proxy.bytes() / ATTEMPT_BYTES), repeats);
    heal();
  }

  private void heal() {
    site.standIn.heal();
    site.gateway.awaitDrained();
  }

  static void awaitMore(IntSupplier count, int more) {
    int wanted = count.getAsInt() + more;
    Await.until("there are " + more + " more", QUICKLY, () -> count.getAsInt() >= wanted);
  }
}
