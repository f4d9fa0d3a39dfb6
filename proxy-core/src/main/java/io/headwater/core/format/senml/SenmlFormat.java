package io.headwater.core.format.senml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.MeasurementFormat;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.format.cbor.CborToJson;
import io.headwater.core.format.json.JsonSplitter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** SenML (RFC 8428), in JSON or CBOR. */
public enum SenmlFormat implements MeasurementFormat {
  SENML;

  /** The depth of a pack's records, which hold no object or array. */
  private static final int PACK_DEPTH = 1;

  private static final List<Column> COLUMNS =
      MeasurementFormat.columnsWith(
          new Column("unit", Scalar.STRING, true),
          new Column("sum", Scalar.DOUBLE, true),
          new Column("update_time", Scalar.DOUBLE, true));

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    DecodeLimit limit = payload.limit();
    byte[] pack =
        CborToJson.beginsWithArrayOrTag(payload.bytes())
            ? CborToJson.convert(payload.bytes(), limit)
            : TextEncoding.toUtf8(payload);
    return SenmlResolver.resolve(
        new JsonSplitter(limit).split(pack), payload.envelope().receipt().wallMicros(), limit);
  }

  @Override
  public List<String> mediaTypes() {
    return List.of(
        "application/senml+json",
        "application/senml+cbor",
        "application/sensml+json",
        "application/sensml+cbor");
  }

  @Override
  public List<Column> fixedColumns() {
    return COLUMNS;
  }

  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    return CborToJson.beginsWithArrayOrMap(sample) || hasOnlyLabels(sample)
        ? Resemblance.VOCABULARY
        : Resemblance.NONE;
  }

  /** Any array of small objects might pass for SenML, so this looks for its own labels. */
  private static boolean hasOnlyLabels(byte[] sample) {
    // Labels are ASCII, so they survive even if the sample has another charset.
    String text = new String(sample, UTF_8).strip();
    if (Resemblance.ofText(text) == Resemblance.PLAIN_TEXT) {
      return false;
    }
    Set<String> keys = new HashSet<>();
    try {
      DecodeLimit limit = new DecodeLimit(Integer.MAX_VALUE, sample.length, PACK_DEPTH, 0);
      PayloadRecords pack = new JsonSplitter(limit).split(text.getBytes(UTF_8));
      pack.forEach(
          (from, offset, length) ->
              new JsonSlice(from, offset, length).forEach((key, value) -> keys.add(key)));
    } catch (Refusal notJson) {
      return false;
    }
    return SenmlResolver.LABELS.containsAll(keys) && keys.stream().anyMatch(SenmlResolver::isValue);
  }
}
