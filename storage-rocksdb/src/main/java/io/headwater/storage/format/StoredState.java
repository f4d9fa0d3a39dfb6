package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;

/** One entry of side state as it is kept. */
public record StoredState(String namespace, String key, byte[] value) {
  public byte[] encode() {
    return ValueFrame.STATE.wrap(
        new ByteWriter(value.length + 64).text(namespace).text(key).sized(value));
  }

  public static StoredState decode(byte[] stored) throws DamagedValueException {
    ByteReader in = ValueFrame.STATE.unwrap(stored);
    return new StoredState(in.text(), in.text(), in.sized());
  }
}
