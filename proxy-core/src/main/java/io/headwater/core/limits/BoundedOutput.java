package io.headwater.core.limits;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.OutputStream;

/** Collects a message's expanded bytes, up to a limit. It grows in blocks, without copying. */
public final class BoundedOutput extends OutputStream {
  private final ByteString.Output blocks = ByteString.newOutput(1024);
  private final int maxBytes;

  /** Thrown by a write that would pass the limit. */
  public static final class Overflow extends IOException {
    private static final long serialVersionUID = 1L;
  }

  public BoundedOutput(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Override
  public void write(int value) throws Overflow {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws Overflow {
    if (length > maxBytes - blocks.size()) {
      throw new Overflow();
    }
    blocks.write(bytes, offset, length);
  }

  public int size() {
    return blocks.size();
  }

  public byte[] toArray() {
    return blocks.toByteString().toByteArray();
  }
}
