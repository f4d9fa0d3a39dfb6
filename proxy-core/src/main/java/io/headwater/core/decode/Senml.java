package io.headwater.core.decode;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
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
final class Senml {
  /** CBOR's integer labels from -6 on, by the names that JSON has for them. */
  private static final List<String> LABELS =
      List.of(
          "bs", "bv", "bu", "bt", "bn", "bver", "n", "u", "v", "vs", "vb", "s", "t", "ut", "vd");

  private static final Map<String, String> BY_NUMBER =
      IntStream.range(0, LABELS.size())
          .boxed()
          .collect(Collectors.toMap(index -> Integer.toString(index - 6), LABELS::get));
  private static final Set<String> BASES = Set.of("bs", "bv", "bu", "bt", "bn", "bver");
  private static final Set<String> TEXTS = Set.of("bu", "bn", "n", "u", "vs", "vd");
  private static final Set<String> COLUMNS =
      Set.of(
          "name",
          "unit",
          PayloadDecoder.TIME,
          "value",
          "string_value",
          "bool_value",
          "data_value",
          "sum",
          "update_time");

  /** A smaller time is relative to now. */
  private static final BigDecimal FIRST_ABSOLUTE_SECONDS = BigDecimal.valueOf(1 << 28);

  /** Adding numbers whose exponents are far apart would write out every digit between them. */
  private static final int MAX_SCALE = 400;

  private static final int MAX_FIELDS = 100;

  private final Map<String, JsonSlice> bases = new HashMap<>();
  private final long receiptMicros;
  private final Expansion records;
  private Map<String, JsonSlice> fields = new LinkedHashMap<>();
  private int number;

  private Senml(long receiptMicros, Room room) {
    this.receiptMicros = receiptMicros;
    this.records = new Expansion(room);
  }

  static Records resolve(Records pack, long receiptMicros, Room room) throws Refusal {
    Senml senml = new Senml(receiptMicros, room);
    try {
      pack.forEach((from, offset, length) -> senml.entry(new JsonSlice(from, offset, length)));
    } catch (UncheckedIOException e) {
      throw Refusals.undecodable("not SenML", e);
    }
    return senml.records;
  }

  private void entry(JsonSlice entry) throws Refusal {
    number++;
    fields = new LinkedHashMap<>();
    entry.forEach((key, value) -> field(BY_NUMBER.getOrDefault(key, key), value));
    if (fields.isEmpty()) {
      return;
    }
    String name = text(bases.get("bn")) + text(fields.get("n"));
    if (name.isEmpty()) {
      throw refusal("it has no name, in n or bn");
    }
    JsonObjectWriter row = new JsonObjectWriter().addText("name", name);
    add(row, "unit", fields.getOrDefault("u", bases.get("bu")));
    row.add(PayloadDecoder.TIME, Scalars.ofLong(micros()));
    boolean hasOtherValue = Stream.of("vs", "vb", "vd", "s").anyMatch(fields::containsKey);
    add(row, "value", hasOtherValue && !fields.containsKey("v") ? null : sum("bv", "v"));
    add(row, "string_value", fields.get("vs"));
    add(row, "bool_value", fields.get("vb"));
    add(row, "data_value", fields.get("vd"));
    add(row, "sum", sum("bs", "s"));
    add(row, "update_time", fields.get("ut"));
    fields.forEach((label, value) -> add(row, label, LABELS.contains(label) ? null : value));
    records.add(row.finish());
  }

  private void field(String label, JsonSlice value) throws Refusal {
    if (label.endsWith("_") || COLUMNS.contains(label)) {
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
    boolean isFailedReading = value.isNull() && (label.startsWith("v") || label.equals("s"));
    String wanted = TEXTS.contains(label) ? "text" : label.equals("vb") ? "a boolean" : "a number";
    boolean fits =
        TEXTS.contains(label)
            ? value.isString()
            : label.equals("vb") ? value.isBoolean() : value.isNumber();
    if (!fits && !isFailedReading) {
      throw refusal(label + " must be " + wanted + ", not " + Text.quote(value.toString()));
    }
  }

  /** A field plus its base. Either alone keeps its digits. */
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
    long origin = seconds.compareTo(FIRST_ABSOLUTE_SECONDS) < 0 ? receiptMicros : 0;
    try {
      BigDecimal micros = seconds.movePointRight(6).setScale(0, RoundingMode.HALF_EVEN);
      return Math.addExact(origin, micros.longValueExact());
    } catch (ArithmeticException e) {
      throw refusal("the time " + Text.quote(seconds.toString()) + " is not in seconds");
    }
  }

  private BigDecimal decimal(JsonSlice value) throws Refusal {
    try {
      BigDecimal decimal = new BigDecimal(value.text());
      if (decimal.scale() >= -MAX_SCALE
          && decimal.scale() <= MAX_SCALE
          && decimal.precision() <= 100) {
        return decimal;
      }
      throw outOfRange(value);
    } catch (NumberFormatException e) {
      throw outOfRange(value);
    }
  }

  private Refusal outOfRange(JsonSlice value) {
    return refusal("the number " + Text.quote(value.text()) + " is out of range");
  }

  private Refusal refusal(String problem) {
    return Refusals.undecodable("SenML record " + number + ": " + problem);
  }

  private static String text(@Nullable JsonSlice value) {
    return value == null ? "" : value.text();
  }

  private static void add(JsonObjectWriter row, String column, @Nullable JsonSlice value) {
    if (value != null) {
      row.add(column, value);
    }
  }
}
