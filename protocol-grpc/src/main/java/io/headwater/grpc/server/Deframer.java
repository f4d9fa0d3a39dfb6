package io.headwater.grpc.server;

import com.google.protobuf.ByteString;
import io.headwater.core.model.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a call's bytes into messages. It grows with what came, never with a claimed length. */
final class Deframer {
  static final int PREFIX_BYTES = 5;

  private final int maxBytes;
  private final boolean gzip;
  private final ByteBuffer prefix = ByteBuffer.allocate(PREFIX_BYTES);
  private ByteString.@Nullable Output partial;

  /** With {@code gzip}, the call's headers have allowed compressed messages. */
  Deframer(int maxBytes, boolean gzip) {
    this.maxBytes = maxBytes;
    this.gzip = gzip;
  }

  /** Reads on to the end of a message; or returns null, having read all. */
  @Nullable ReceivedMessage next(ByteBuf data) throws Refusal {
    while (prefix.hasRemaining()) {
      if (!data.isReadable()) {
        return null;
      }
      prefix.put(data.readByte());
    }
    boolean packed = isPacked();
    int length = prefix.getInt(1);
    if (length < 0 || length > maxBytes) {
      throw ReceivedMessage.tooLarge(
          "a message of " + Integer.toUnsignedString(length) + " bytes", maxBytes);
    }
    int missing = length - (partial == null ? 0 : partial.size());
    byte[] bytes = ByteBufUtil.getBytes(data.readSlice(Math.min(missing, data.readableBytes())));
    if (bytes.length < length) {
      partial = partial == null ? ByteString.newOutput() : partial;
      partial.write(bytes, 0, bytes.length);
      if (partial.size() < length) {
        return null;
      }
      bytes = partial.toByteString().toByteArray();
    }
    clear();
    return new ReceivedMessage(bytes, packed);
  }

  /** The bytes of a message that is not yet whole. */
  int held() {
    return prefix.position() + (partial == null ? 0 : partial.size());
  }

  void clear() {
    prefix.clear();
    partial = null;
  }

  private boolean isPacked() throws Refusal {
    byte flag = prefix.get(0);
    if (flag != 0 && !(flag == 1 && gzip)) {
      throw new Refusal(
          Refusal.Kind.UNDECODABLE, "a message is marked as compressed, but not with gzip");
    }
    return flag == 1;
  }
}
