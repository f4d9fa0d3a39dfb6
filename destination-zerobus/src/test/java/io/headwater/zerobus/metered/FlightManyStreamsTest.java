package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.ZerobusFixture;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Many Arrow streams on one connection. */
class FlightManyStreamsTest {
  private static final int STREAMS = 20;

  private final ZerobusStandIn standIn =
      ZerobusStandIn.start().table(ZerobusFixture.TABLE.name(), MeteredFixture.COLUMNS);
  private final MeteredFixture rig = new MeteredFixture(standIn.settings());

  @AfterEach
  void close() {
    rig.close();
    standIn.close();
  }

  /** If each ended inside the ending of the last, a hundred would overflow the stack. */
  @Test
  void streamsEndOneAfterAnotherWhenTheirConnectionIsDropped() {
    standIn.holdAcks();
    List<TableStream> streams = Stream.generate(rig::open).limit(STREAMS).toList();
    List<Row> large = incompressible(32 * Sizes.KB);
    List<CompletableFuture<Integer>> depths =
        streams.stream()
            .map(stream -> stream.send(large))
            .map(sent -> sent.handle((none, failure) -> new Throwable().getStackTrace().length))
            .toList();
    ZerobusFixture.eventually(() -> standIn.counts().batchesReceived() == STREAMS);

    streams.get(0).close();

    assertThat(depths.stream().map(ZerobusFixture::result)).allMatch(frames -> frames < 100);
    standIn.heal();
    assertThat(result(rig.open().send(MeteredFixture.rows(1, 1)))).isEmpty();
  }

  @Test
  void oneRefusedBatchDoesNotMakeAllTheOthersReopen() {
    List<TableStream> streams = Stream.generate(rig::open).limit(STREAMS).toList();
    standIn.refuseArrowRows(row -> row.contains("name"));

    ZerobusFixture.failure(streams.get(0).send(incompressible(24 * Sizes.KB)));

    assertThat(result(streams.get(1).send(MeteredFixture.rows(1, 1)))).isEmpty();
  }

  @Test
  void onlyTheSdksStreamsShareItsSmallAllowanceForBatches() {
    assertThat(rig.destination.batchBytesAmong(STREAMS)).isGreaterThan(512 * Sizes.KB);

    Stream.generate(() -> rig.destination.open(ZerobusFixture.TABLE))
        .limit(8)
        .forEach(ZerobusFixture::result);

    assertThat(rig.destination.batchBytesAmong(STREAMS)).isEqualTo(128 * Sizes.KB);
  }

  @Test
  void theSdksUnconfirmedRowsCountTwice() {
    TableStream json = result(rig.destination.open(ZerobusFixture.TABLE));
    List<Row> rows = MeteredFixture.rows(1, 1);
    standIn.holdAcks();
    CompletableFuture<?> sent = json.send(rows);
    assertThat(json.heldBytes(Row.bytesOf(rows))).isEqualTo(2 * Row.bytesOf(rows));
    standIn.releaseAcks();
    result(sent);
    assertThat(json.heldBytes(0)).isZero();
  }

  private static List<Row> incompressible(int bytes) {
    byte[] noise = new byte[bytes];
    new Random(1).nextBytes(noise);
    String json = "{\"id\":1,\"name\":\"" + HexFormat.of().formatHex(noise) + "\"}";
    return List.of(new Row(json.getBytes(UTF_8), Set.of()));
  }
}
