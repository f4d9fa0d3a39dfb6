package io.headwater.system.zerobus;

import static io.headwater.grpc.arrow.ArrowBatches.field;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.text.Sizes;
import io.headwater.grpc.arrow.ArrowBatches;
import io.headwater.grpc.arrow.RawBatch;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.protocol.ArrowSender;
import io.headwater.system.rig.protocol.GatewayAddresses;
import io.headwater.system.rig.protocol.Login;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How fast a gateway with default limits takes Arrow, and the memory that hard batches cost it. */
class ArrowInboundBenchmark {
  private static final String TABLE = "main.iot.readings";

  private GatewayProcess gateway;

  @Test
  void measure(@TempDir Path directory) throws IOException {
    try (ZerobusStandIn down = ZerobusStandIn.start();
        GatewayProcess process = new GatewayProcess(directory, GatewayProcess.zerobus(down))) {
      down.down();
      gateway = process.start();
      List<Field> fields = new ArrayList<>();
      fields.add(field("time", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")));
      ArrowType real = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      IntStream.range(0, 9).forEach(i -> fields.add(field("reading_" + i, real)));
      ArrowBatches sensors = new ArrowBatches(fields);
      ArrowBatches.Batch usual = sensors.batch(CodecType.ZSTD, readings(25_000));
      send("2 MiB of readings, to warm up", sensors, usual, 25_000, 1, 20);
      send("2 MiB of readings", sensors, usual, 25_000, 1, 40);
      send("the same on 40 streams", sensors, usual, 25_000, 40, 1);

      int rows = 16 * Sizes.MB;
      ArrowBatches flags = ArrowBatches.of(field("pump_is_running", ArrowType.Bool.INSTANCE));
      RawBatch bits = new RawBatch(rows).array(rows).zstd(new byte[rows / Byte.SIZE]);
      send("2 MiB of booleans", flags, bits.build(), rows, 1, 1);

      int width = 30 * Sizes.KB;
      ArrowBatches blobs = ArrowBatches.of(field("b", new ArrowType.FixedSizeBinary(width)));
      RawBatch zeros = new RawBatch(1024).array(1024).zstd(new byte[1024 * width]);
      send("30 MB of zeros on 20 streams", blobs, zeros.build(), 1024, 20, 1);

      ArrowBatches huge = ArrowBatches.of(field("b", new ArrowType.FixedSizeBinary(5 * Sizes.MB)));
      RawBatch six = new RawBatch(6).array(6).zstd(new byte[30 * Sizes.MB]);
      send("rows of 5 MB on 5 streams", huge, six.build(), 6, 5, 1);
    }
  }

  private void send(
      String what, ArrowBatches schema, ArrowBatches.Batch batch, int rows, int streams, int each)
      throws IOException {
    GatewayAddresses addresses = new GatewayAddresses(gateway.ports(), null, null);
    List<ArrowSender> senders =
        Stream.generate(() -> new ArrowSender(addresses, Login.NONE, TABLE, schema))
            .limit(streams)
            .toList();
    long accepted = gateway.count("accepted");
    long start = System.nanoTime();
    List<CompletableFuture<?>> acks = new ArrayList<>();
    for (ArrowSender sender : senders) {
      IntStream.range(0, each).forEach(i -> acks.add(sender.send(batch, rows)));
    }
    acks.forEach(CompletableFuture::join);
    double seconds = (System.nanoTime() - start) / 1e9;
    senders.forEach(ArrowSender::close);
    long total = (long) rows * acks.size();
    assertThat(gateway.count("accepted")).isEqualTo(accepted + total);
    System.out.printf(
        "%s: %,d rows in %.1f s, %,.0f a second; peak resident %d MB%n",
        what, total, seconds, total / seconds, gateway.peakResidentBytes() / Sizes.MB);
  }

  private static List<List<Object>> readings(int count) {
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<Object> row = new ArrayList<>(List.of(1_772_608_500_000_000L + 1000L * i));
      random.ints(9, 0, 1000).forEach(tenths -> row.add(tenths / 10.0));
      rows.add(row);
    }
    return rows;
  }
}
