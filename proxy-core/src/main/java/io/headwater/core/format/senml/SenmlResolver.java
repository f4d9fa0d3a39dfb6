package io.headwater.core.format.senml;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.MeasurementFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.schema.Column;
import io.headwater.core.text.Text;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a SenML pack (RFC 8428, section 4.6) into one record for each measurement. */
final class SenmlResolver {
  /** The JSON names of CBOR's integer labels, in order from -6. */
  static final List<String> LABELS =
      List.of(
          "bs", "bv", "bu", "bt", "bn", "bver", "n", "u", "v", "vs", "vb", "s", "t", "ut", "vd");

  private static final Map<String, String> BY_NUMBER =
      IntStream.range(0, LABELS.size())
          .boxed()
          .collect(Collectors.toMap(index -> Integer.toString(index - 6), LABELS::get));
  private static final Set<String> BASES = Set.of("bs", "bv", "bu", "bt", "bn", "bver");
  private static final Set<String> TEXTS = Set.of("bu", "bn", "n", "u", "vs", "vd");
  private static final Set<String> COLUMNS =
      SenmlFormat.SENML.fixedColumns().stream().map(Column::name).collect(Collectors.toSet());

  /** A time below this many seconds is relative to the receipt. */
  private static final BigDecimal FIRST_ABSOLUTE_SECONDS = BigDecimal.valueOf(1 << 28);

  /** The year 2286. A time in milliseconds is above this from April 1970 on. */
  private static final BigDecimal LAST_SECONDS = BigDecimal.TEN.pow(10);

  /** The version of RFC 8428, which is also the default. */
  private static final int VERSION = 10;

  /** Bounds the exponent, since adding numbers of distant exponents writes out every digit. */
  private static final int MAX_SCALE = 400;

  private static final int MAX_FIELDS = 100;

  private final Map<String, JsonSlice> bases = new HashMap<>();
  private final long receiptMicros;
  private final RecordBuffer records;
  private final Map<String, JsonSlice> fields = new LinkedHashMap<>();
  private int number;
  private int lastEnd;

  /** The version of the pack's first record, or 0 before that record. */
  private int version;

  private SenmlResolver(long receiptMicros, DecodeLimit limit) {
    this.receiptMicros = receiptMicros;
    this.records = new RecordBuffer(limit);
  }

  static PayloadRecords resolve(PayloadRecords pack, long receiptMicros, DecodeLimit limit)
      throws Refusal {
    SenmlResolver senml = new SenmlResolver(receiptMicros, limit);
    try {
      pack.forEach(senml::entry);
    } catch (UncheckedIOException e) {
      throw Refusal.undecodable("not SenML", e.getMessage());
    }
    if (pack.count() > 0 && senml.records.count() == 0) {
      throw Refusal.undecodable("the SenML pack has only base fields, and no measurement");
    }
    return senml.records;
  }

  /** Whether a label holds a value. Extensions, such as LwM2M's vlo, do too. */
  static boolean isValue(String label) {
    return label.startsWith("v") || label.equals("s");
  }

  private void entry(byte[] from, int offset, int length) throws Refusal {
    number++;
    // A payload may hold a pack on each line, and base fields end with their pack.
    if (IntStream.range(lastEnd, offset).anyMatch(index -> from[index] == ']')) {
      bases.clear();
      version = 0;
    }
    lastEnd = offset + length;
    fields.clear();
    new JsonSlice(from, offset, length)
        .forEach((key, value) -> field(BY_NUMBER.getOrDefault(key, key), value));
    requireVersion();
    if (fields.isEmpty()) {
      return;
    }
    String name = text(bases.get("bn")) + text(fields.get("n"));
    if (name.isEmpty()) {
      throw refusal("it has no name, in n or bn");
    }
    JsonObjectWriter row = new JsonObjectWriter().addText("name", name);
    row.addIfPresent("unit", fields.getOrDefault("u", bases.get("bu")));
    row.add(MeasurementFormat.TIME, JsonSlice.ofLong(micros()));
    row.addIfPresent("value", value());
    row.addIfPresent("string_value", fields.get("vs"));
    row.addIfPresent("bool_value", fields.get("vb"));
    row.addIfPresent("data_value", data());
    row.addIfPresent("sum", sum("bs", "s"));
    row.addIfPresent("update_time", fields.get("ut"));
    // Labels that RFC 8428 lacks become columns of their own.
    LABELS.forEach(fields::remove);
    fields.forEach(row::add);
    records.add(row.finish());
  }

  private void field(String label, JsonSlice value) throws Refusal {
    if (label.endsWith("_")) {
      throw refusal("the label " + Text.quote(label) + " must be understood, and is unknown here");
    }
    if (COLUMNS.contains(label)) {
      throw refusal("the label " + Text.quote(label) + " is not one of RFC 8428");
    }
    if (LABELS.contains(label)) {
      requireType(label, value);
    }
    if (BASES.contains(label)) {
      bases.put(label, value);
    } else if (fields.put(label, value) != null) {
      throw refusal("the label " + Text.quote(label) + " comes twice");
    } else if (fields.size() > MAX_FIELDS) {
      throw refusal("it has more than " + MAX_FIELDS + " fields");
    }
  }

  private void requireType(String label, JsonSlice value) throws Refusal {
    boolean isFailedReading = value.isNull() && isValue(label);
    String wanted = TEXTS.contains(label) ? "text" : label.equals("vb") ? "a boolean" : "a number";
    boolean fits =
        TEXTS.contains(label)
            ? value.isString()
            : label.equals("vb") ? value.isBoolean() : value.isNumber();
    if (!fits && !isFailedReading) {
      throw refusal(label + " must be " + wanted + ", not " + Text.quote(value.toString()));
    }
  }

  private void requireVersion() throws Refusal {
    JsonSlice stated = bases.get("bver");
    BigDecimal own = stated == null ? BigDecimal.valueOf(VERSION) : decimal(stated);
    if (own.signum() <= 0
        || own.compareTo(BigDecimal.valueOf(VERSION)) > 0
        || own.stripTrailingZeros().scale() > 0) {
      throw refusal(
          "bver is " + Text.quote(text(stated)) + ", and only 1 to " + VERSION + " can be read");
    }
    if (version != 0 && version != own.intValue()) {
      throw refusal("its bver differs from that of the pack's first record");
    }
    version = own.intValue();
  }

  /** The numeric value, if the record has one. */
  private @Nullable JsonSlice value() throws Refusal {
    Stream<JsonSlice> values = Stream.of("v", "vs", "vb", "vd").map(fields::get);
    if (values.filter(value -> value != null && !value.isNull()).count() > 1) {
      throw refusal("it has more than one of v, vs, vb and vd");
    }
    if (fields.keySet().stream().anyMatch(SenmlResolver::isValue)) {
      return fields.containsKey("v") ? sum("bv", "v") : null;
    }
    if (!bases.containsKey("bv") && !bases.containsKey("bs")) {
      throw refusal("it has no value, in v, vs, vb, vd or s");
    }
    return bases.get("bv");
  }

  /** The data value, from JSON's base64url or CBOR's bytes, as a BINARY column's base64. */
  private @Nullable JsonSlice data() throws Refusal {
    JsonSlice data = fields.get("vd");
    if (data == null || data.isNull()) {
      return data;
    }
    try {
      byte[] bytes = Base64.getDecoder().decode(data.text().replace('-', '+').replace('_', '/'));
      return JsonSlice.string(Base64.getEncoder().encodeToString(bytes));
    } catch (IllegalArgumentException e) {
      throw refusal("vd must be base64url");
    }
  }

  /** The sum of a field and its base. If only one is present, it keeps its digits. */
  private @Nullable JsonSlice sum(String baseLabel, String label) throws Refusal {
    JsonSlice base = bases.get(baseLabel);
    JsonSlice own = fields.get(label);
    if (own == null) {
      return base;
    }
    return base == null || own.isNull()
        ? own
        : JsonSlice.of(decimal(base).add(decimal(own)).toString());
  }

  private long micros() throws Refusal {
    JsonSlice time = sum("bt", "t");
    BigDecimal seconds = time == null ? BigDecimal.ZERO : decimal(time);
    if (seconds.abs().compareTo(LAST_SECONDS) > 0) {
      throw refusal("the time " + Text.quote(text(time)) + ", of bt and t, is not in seconds");
    }
    if (isAbsolute(bases.get("bt")) && isAbsolute(fields.get("t"))) {
      throw refusal("bt and t both count from 1970, and SenML adds them");
    }
    long origin = isAbsolute(time) ? 0 : receiptMicros;
    return origin + seconds.movePointRight(6).setScale(0, RoundingMode.HALF_EVEN).longValue();
  }

  private boolean isAbsolute(@Nullable JsonSlice time) throws Refusal {
    return time != null && decimal(time).compareTo(FIRST_ABSOLUTE_SECONDS) >= 0;
  }

  private BigDecimal decimal(JsonSlice value) throws Refusal {
    try {
      BigDecimal decimal = new BigDecimal(value.text());
      if (Math.abs((long) decimal.scale()) <= MAX_SCALE && decimal.precision() <= 100) {
        return decimal;
      }
    } catch (NumberFormatException hugeExponent) {
      // The number is refused below.
    }
    throw refusal("the number " + Text.quote(value.text()) + " is out of range");
  }

  private Refusal refusal(String problem) {
    return Refusal.undecodable("SenML record " + number + ": " + problem);
  }

  private static String text(@Nullable JsonSlice value) {
    return value == null ? "" : value.text();
  }
}
