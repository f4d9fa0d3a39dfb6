package io.headwater.system.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.system.link.Arrivals.Totals;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.ShapedLink.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaged gateway on real TCP and TLS, with the equal of 64 kbit/s: the link is 7.5 times as
 * fast, and the ack timeout as much shorter. The SDK and our own client run side by side.
 */
class SlowLinkTest {
  private static final Shape SHAPE = Shape.of(480_000, Duration.ofMillis(80));
  private static final String ACK_TIMEOUT = "ack_timeout: 8s";

  /** A first handshake loads many classes, which takes long on a busy machine. */
  private static final String CONNECT_TIMEOUT = "connect_timeout: 90s";

  private static final int TABLES = 6;

  /** What the link carries in a tenth of the ack timeout. */
  private static final long WINDOW_BYTES = 48_000;

  /** More than it carries in the whole timeout. */
  private static final long WATCHED_BYTES = 11 * WINDOW_BYTES;

  @Test
  void theLinkCarriesNewRowsAndAStreamThatIsGivenUpLeavesIt(@TempDir Path scratch)
      throws Exception {
    FutureTask<Long> arrow = new FutureTask<>(() -> run(scratch, 50_000, "link: metered"));
    Thread beside = new Thread(arrow);
    beside.start();
    try {
      assertThat(run(scratch, 4000, "link: fast")).as("the SDK").isLessThan(3 * WINDOW_BYTES);
    } finally {
      beside.join();
    }
    // Eight packets were already in the link's queue.
    assertThat(arrow.get()).as("our client").isLessThan(WINDOW_BYTES / 2);
  }

  /** Returns the bytes that crossed the link after a stall had made it give its streams up. */
  private static long run(Path scratch, int rows, String link) throws IOException {
    try (RemoteSite site = new RemoteSite(scratch, SHAPE, "cubic", TABLES)) {
      site.queueBacklog(rows, GatewayProcess.SHORT_LIVED, ACK_TIMEOUT, CONNECT_TIMEOUT, link);
      site.beginSending();
      assertCarriesNewRows(site);
      site.link.stall();
      site.pause();
      return bytesAfterGivingUp(site);
    }
  }

  private static void assertCarriesNewRows(RemoteSite site) {
    Await.until(
        "every table is served",
        () -> site.totals().tables() == TABLES && site.link.counts().up() > WATCHED_BYTES);
    long linkBytes = site.link.counts().up();
    Totals totals = site.totals();
    assertThat(site.timeouts()).isEmpty();
    assertThat(totals.repeats()).isZero();
    // Up to a window has crossed the link and is not yet stored.
    assertThat((double) totals.bytes() / (linkBytes - WINDOW_BYTES)).isGreaterThan(0.7);
  }

  private static long bytesAfterGivingUp(RemoteSite site) {
    Await.until("a stream is given up", () -> !site.timeouts().isEmpty());
    long before = site.link.counts().up();
    site.link.resume();
    Await.until("the streams have ended", () -> site.standIn.counts().streamsOpen() == 0);
    return site.link.counts().up() - before;
  }
}
