package io.headwater.core.decode;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sizes;

/** Checks a payload and splits it into records, by its route's format. Thread-safe. */
public final class PayloadDecoder {
  private final int maxRecordBytes;
  private final JsonSplitter json;

  public PayloadDecoder(int maxRecordBytes, int maxDepth) {
    this.maxRecordBytes = maxRecordBytes;
    this.json = new JsonSplitter(maxRecordBytes, maxDepth);
  }

  /** Finds all the records in a payload, or refuses it whole. */
  public Records decode(byte[] payload, Routing routing) throws Refusal {
    return switch (routing.format()) {
      case JSON -> json.split(payload);
      case RAW -> {
        if (payload.length > maxRecordBytes) {
          throw tooLarge("the payload", payload.length, maxRecordBytes);
        }
        yield Records.whole(payload);
      }
    };
  }

  static Refusal tooLarge(String what, int bytes, int maxRecordBytes) {
    return new Refusal(
        Refusal.Kind.TOO_LARGE,
        what
            + " has "
            + bytes
            + " bytes; the limit for a record is "
            + Sizes.format(maxRecordBytes));
  }
}
