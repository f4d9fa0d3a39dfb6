package io.headwater.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.Endpoint;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.MqttFramer;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Feeds bytes to the parsers between a socket and HiveMQ's decoder. An input's first byte picks the
 * layers, and its second the size of a read. What comes out must not depend on that size.
 */
@Tag("slow")
class ParsersFuzzTest {
  private static final int WEBSOCKET = 1;
  private static final int UPGRADE = 2;

  /** Appends enough bytes to finish a packet that is larger than any read. */
  private static final int PADDED = 4;

  private static final int LARGEST_READ = 64 * Sizes.KB;
  private static final Limits LIMITS =
      TestLimits.of(Sizes.KB * 32, Sizes.MB, 16, Sizes.MB, 1, Duration.ofSeconds(1));

  private record Outcome(String packets, List<Object> refusals) {}

  static Stream<byte[]> seeds() {
    byte[] connect = new ConnectBuilder(5, "a").will("t", "{}").bytes();
    byte[] publish = new PacketWriter().text("t").u16(1).u8(0).text("{}").packet(0x32);
    byte[] frames =
        new PacketWriter()
            .u8(0x02)
            .u8(0x80 | connect.length)
            .u32(0)
            .raw(connect)
            .u16(0x8980)
            .u32(7)
            .u16(0x80FE)
            .u16(publish.length)
            .u32(0)
            .raw(publish)
            .u16(0x8880)
            .u32(0)
            .bytes();
    String request =
        "GET / HTTP/1.1\r\n"
            + "Host: [::1]:1\r\n"
            + "Origin: http://[::1]:1\r\n"
            + "Connection: Upgrade\r\n"
            + "Upgrade: websocket\r\n"
            + "Sec-WebSocket-Version: 13\r\n"
            + "Sec-WebSocket-Key: a\r\n\r\n";
    return Stream.of(
        new PacketWriter().u8(0).u8(0).raw(connect).raw(publish).raw(publish).u16(0xC000).bytes(),
        new PacketWriter().u8(0).u8(2).raw(connect).u8(0x30).u32(-1).raw(publish).bytes(),
        new PacketWriter()
            .u8(PADDED)
            .u8(9)
            .raw(connect)
            .u8(0x30)
            .varInt(140_000)
            .text("t")
            .varInt(135_000)
            .bytes(),
        new PacketWriter().u8(WEBSOCKET).u8(0).raw(frames).bytes(),
        new PacketWriter()
            .u8(WEBSOCKET | UPGRADE)
            .u8(4)
            .raw(request.getBytes(UTF_8))
            .raw(frames)
            .bytes());
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void anyBytesGiveTheSamePacketsHoweverTheyArrive(byte[] input) {
    if (input == null || input.length < 2) {
      return;
    }
    Outcome atOnce = parse(input, LARGEST_READ);
    Outcome inPieces = parse(input, 1 + (input[1] & 0xFF));

    // Netty's HTTP decoder does judge some malformed requests by how they arrive.
    if ((input[0] & UPGRADE) == 0) {
      assertThat(inPieces).isEqualTo(atOnce);
    }
  }

  private static Outcome parse(byte[] input, int readBytes) {
    UnpooledByteBufAllocator memory = new UnpooledByteBufAllocator(false, true);
    List<Object> refusals = new ArrayList<>();
    MqttFramer framer = new MqttFramer(LIMITS, () -> true);
    EmbeddedChannel channel = pipeline(input[0], framer, refusals);
    channel.config().setAllocator(memory);
    for (int at = 2; at < input.length; at += readBytes) {
      channel.writeInbound(
          memory.buffer(0).writeBytes(input, at, Math.min(readBytes, input.length - at)));
      assertThat(framer.heldBytes())
          .as("a claimed length allocates nothing")
          .isLessThan(2L * (at + readBytes) + 8);
    }
    for (int round = 0;
        round < 3
            && (input[0] & (PADDED | WEBSOCKET | UPGRADE)) == PADDED
            && framer.heldBytes() > 0;
        round++) {
      channel.writeInbound(memory.buffer(LARGEST_READ).writeZero(LARGEST_READ));
    }
    CRC32C packets = new CRC32C();
    for (Object out = channel.readInbound(); out != null; out = channel.readInbound()) {
      if (out instanceof ByteBuf bytes) {
        packets.update(ByteBufUtil.getBytes(bytes));
        bytes.release();
      } else if (out instanceof MqttFramer.Skipped) {
        refusals.add(out);
      }
    }
    channel.finishAndReleaseAll();
    assertThat(memory.metric().usedHeapMemory()).as("bytes that were never released").isZero();
    return new Outcome(Long.toHexString(packets.getValue()), refusals);
  }

  private static EmbeddedChannel pipeline(int layers, MqttFramer framer, List<Object> refusals) {
    EmbeddedChannel channel = new EmbeddedChannel();
    if ((layers & UPGRADE) != 0) {
      WebSocketUpgrade.addTo(
          channel.pipeline(), new Endpoint(TestGateway.ANY_PORT, null, true, false), refusals::add);
    }
    if ((layers & (WEBSOCKET | UPGRADE)) != 0) {
      channel
          .pipeline()
          .addLast(
              new WebSocketFrames(
                  MqttFramer.maxPublishBytes(LIMITS), ending -> refusals.add(ending.cause())));
    }
    channel.pipeline().addLast(framer);
    return channel;
  }
}
