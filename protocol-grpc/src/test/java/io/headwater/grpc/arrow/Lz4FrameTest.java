package io.headwater.grpc.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.junit.jupiter.api.Test;

class Lz4FrameTest {
  @Test
  void readsManyBlocksWithEveryOption() throws IOException {
    byte[] plain = sample(200_000);
    byte[] read = new byte[plain.length];
    assertThat(Lz4Frame.decompress(ByteBuffer.wrap(frameOf(plain)), read)).isTrue();
    assertThat(read).isEqualTo(plain);
  }

  /** A stored block, and then one that repeats it, with the flags of Arrow's C++ library. */
  @Test
  void readsABlockThatRefersToAnEarlierOne() {
    String frame = "04224d184040c0" + "0400008061626364" + "050000000004001021" + "00000000";
    byte[] read = new byte[9];
    assertThat(Lz4Frame.decompress(ByteBuffer.wrap(HexFormat.of().parseHex(frame)), read)).isTrue();
    assertThat(read).asString().isEqualTo("abcdabcd!");
  }

  @Test
  void refusesEveryChangedByteAndEveryOtherLength() throws IOException {
    byte[] frame = frameOf(sample(600));
    for (int i = 0; i < frame.length; i++) {
      byte[] changed = frame.clone();
      changed[i] ^= 0x11;
      assertThat(Lz4Frame.decompress(ByteBuffer.wrap(changed), new byte[600])).isFalse();
      assertThat(Lz4Frame.decompress(ByteBuffer.wrap(frame, 0, i), new byte[600])).isFalse();
    }
    assertThat(Lz4Frame.decompress(ByteBuffer.wrap(frame), new byte[599])).isFalse();
    assertThat(Lz4Frame.decompress(ByteBuffer.wrap(frame), new byte[601])).isFalse();
  }

  /** Noise, which is stored as it is, and then long and short runs. */
  private static byte[] sample(int length) {
    Random random = new Random(1);
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    for (int at = length / 2; at < length - 300; at += random.nextInt(300)) {
      Arrays.fill(bytes, at, at + random.nextInt(300), bytes[at]);
    }
    Arrays.fill(bytes, length - 200, length, (byte) 7);
    return bytes;
  }

  private static byte[] frameOf(byte[] plain) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    Bits[] all = {
      Bits.BLOCK_INDEPENDENCE, Bits.BLOCK_CHECKSUM, Bits.CONTENT_SIZE, Bits.CONTENT_CHECKSUM
    };
    try (OutputStream out =
        new LZ4FrameOutputStream(frame, BLOCKSIZE.SIZE_64KB, plain.length, all)) {
      out.write(plain);
    }
    return frame.toByteArray();
  }
}
