package io.headwater.core.derive;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.json.JsonSlice;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What a deadband last sent for one series.
 *
 * @param micros the last sent row's time
 * @param newestMicros the latest time of any sent row, which is later if rows came out of order
 * @param marks by the hash of each field's name
 */
record SentValues(long micros, long receivedMicros, long newestMicros, Map<Long, Mark> marks) {

  /** The kinds, by the numbers that are stored. */
  private static final List<Kind> KINDS = List.of(Kind.BANDED, Kind.EXACT, Kind.CARRIED);

  enum Kind {
    /** A number with a deadband. */
    BANDED,
    /** Text, a boolean or null, of which any change counts. */
    EXACT,
    /** A number with no deadband, an object or an array, which may differ in every row. */
    CARRIED
  }

  /** One field's value: a banded number itself, and a hash of anything else. */
  record Mark(Kind kind, BigDecimal value) {
    static Mark hashOf(Kind kind, JsonSlice json) {
      HashCode hash =
          Hashing.farmHashFingerprint64().hashBytes(json.bytes(), json.start(), json.length());
      return new Mark(kind, BigDecimal.valueOf(hash.asLong()));
    }
  }

  static long keyOf(String name) {
    return Hashing.farmHashFingerprint64()
        .hashUnencodedChars(name.toLowerCase(Locale.ROOT))
        .asLong();
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter(96);
    out.signed(micros).signed(receivedMicros - micros).signed(newestMicros - micros);
    marks.forEach(
        (key, mark) -> out.signed(key).varint(KINDS.indexOf(mark.kind())).decimal(mark.value()));
    return out.toArray();
  }

  static SentValues decode(byte[] stored) {
    ByteReader in = new ByteReader(stored);
    long micros = in.signed();
    SentValues sent =
        new SentValues(micros, micros + in.signed(), micros + in.signed(), new HashMap<>());
    while (in.hasMore()) {
      sent.marks.put(in.signed(), new Mark(KINDS.get((int) in.varint()), in.decimal()));
    }
    return sent;
  }
}
