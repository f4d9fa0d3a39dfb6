package io.headwater.core.ingest;

import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Judges a payload that its decoder has read without a fault, and that gave no record. */
final class EmptyBatch {
  /** Empty arrays among blanks, zero bytes and byte-order marks, with one char for each byte. */
  private static final Pattern JSON =
      Pattern.compile("[\\s\\x00\\xef\\xbb\\xbf\\xfe\\xff]*+\\[[\\[\\]\\s\\x00]*+");

  private static final Pattern CBOR = Pattern.compile("[\\x80\\x9f\\xff]++");
  private static final Pattern BLANK = Pattern.compile("[\\s\\x00\\xef\\xbb\\xbf]*+");

  private EmptyBatch() {}

  /** Refuses all but an empty JSON or CBOR array. Other payloads may hold unreadable data. */
  static void require(Format format, byte[] payload) throws Refusal {
    String bytes = new String(payload, StandardCharsets.ISO_8859_1);
    if (!JSON.matcher(bytes).matches() && !CBOR.matcher(bytes).matches()) {
      throw Refusal.undecodable(
          BLANK.matcher(bytes).matches()
              ? "the payload is empty but for blanks or zero bytes"
              : "the payload holds no record when it is read as "
                  + format.label()
                  + "; if it has another format, name that in the route");
    }
  }
}
