package io.headwater.storage;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;

/** One entry of side state as it is kept. */
record StoredState(String namespace, String key, byte[] value) {
  byte[] encode() {
    return Frame.STATE.wrap(
        new ByteWriter(value.length + 64).text(namespace).text(key).sized(value));
  }

  static StoredState decode(byte[] stored) throws DamagedValueException {
    ByteReader in = Frame.STATE.unwrap(stored);
    return new StoredState(in.text(), in.text(), in.sized());
  }
}
