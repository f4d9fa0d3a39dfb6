package io.headwater.core.format.influx;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Refusal;
import java.util.List;
import java.util.Set;

/** InfluxDB's line protocol: a record for each line, with its time, its tags and its fields. */
public enum InfluxFormat implements PayloadFormat {
  INFLUX;

  /** The gateway's own type for it, since InfluxDB's clients send {@code text/plain}. */
  public static final String MEDIA_TYPE = "text/x-influx";

  /** The first level of the sources of InfluxDB's HTTP paths. */
  public static final String SOURCE_ROOT = "influx";

  /** The column that holds microseconds since 1970. */
  static final String TIME = "time";

  private static final Set<String> TIMESTAMP_FIELDS = Set.of(TIME);

  /** The start of the record of a line that has no time. */
  private static final byte[] NO_TIME = "{\"time\":null".getBytes(UTF_8);

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return LineDecoder.read(payload);
  }

  @Override
  public List<String> mediaTypes() {
    return List.of(MEDIA_TYPE);
  }

  @Override
  public List<String> routeKeys() {
    return List.of(InfluxOptions.PRECISION, InfluxOptions.MEASUREMENT_COLUMN);
  }

  @Override
  public FormatOptions.OfFormat readOptions(Section route) throws ConfigException {
    return InfluxOptions.read(route);
  }

  @Override
  public Set<String> timestampFields() {
    return TIMESTAMP_FIELDS;
  }

  @Override
  public String eventTimeField() {
    return TIME;
  }

  @Override
  public byte[] withReceipt(byte[] record, Receipt receipt) {
    if (!JsonSlice.of(record).startsWith(NO_TIME)) {
      return record;
    }
    JsonEditor editor = new JsonEditor(record);
    int end = NO_TIME.length;
    editor.replace(end - "null".length(), end, Long.toString(receipt.wallMicros()));
    return editor.result();
  }

  /** A line with no tag starts as a form does, as {@code api key=5} shows, but for its space. */
  @Override
  public boolean isNoForm(byte[] payload) {
    int space = Bytes.indexOf(payload, (byte) ' ');
    return space > 0 && space < Bytes.indexOf(payload, (byte) '=');
  }

  /** Times are not checked, since only a route may know their precision. */
  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    LineScanner line = new LineScanner(sample);
    boolean hasLine = false;
    while (line.next()) {
      if (!line.isWellFormed() || !hasSoundValues(line)) {
        return Resemblance.NONE;
      }
      hasLine = true;
    }
    return hasLine ? Resemblance.CERTAIN : Resemblance.NONE;
  }

  private static boolean hasSoundValues(LineScanner line) {
    try {
      for (LineScanner.Pair field : line.fields()) {
        if (!line.isString(field.value())) {
          FieldValues.toJson("", line.text(field.value()));
        }
      }
      return line.time().matches("-?\\d*");
    } catch (Refusal noValue) {
      return false;
    }
  }
}
