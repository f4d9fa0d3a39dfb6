package io.headwater.core.format.json;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;

/** JSON objects: one, an array or several in a row. On a route, also one bare value. */
public enum JsonFormat implements PayloadFormat {
  /** The default format. A content type that names another format overrides it. */
  JSON;

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return split(TextEncoding.toUtf8(payload), payload);
  }

  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    return Resemblance.DEFAULT;
  }

  /** Finds the records in the JSON that a payload is, or was turned into. */
  public static PayloadRecords split(byte[] json, Payload payload) throws Refusal {
    DecodeLimit limit = payload.limit();
    JsonSlice bare = BareValue.read(json, payload);
    if (bare != null) {
      return new RecordBuffer(limit).add(bare);
    } else if (payload.options().splitsTopLevel()) {
      return AlternateReadings.escape(new JsonSplitter(limit).split(json), limit);
    }
    RecordBuffer records = new RecordBuffer(limit);
    PayloadRecords values = new JsonSplitter(limit).split(json, true);
    values.forEach(
        (from, offset, length) -> {
          JsonSlice value = new JsonSlice(from, offset, length);
          records.add(value.isObject() ? value : JsonObjectWriter.wrap(value));
        });
    return AlternateReadings.escape(records, limit);
  }
}
