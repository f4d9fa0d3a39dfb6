package io.headwater.core.format.influx;

import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.NumberSyntax;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a field's unquoted value as JSON. No number passes through a double. */
final class FieldValues {
  private static final Set<String> TRUE = Set.of("t", "T", "true", "True", "TRUE");
  private static final Set<String> FALSE = Set.of("f", "F", "false", "False", "FALSE");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)[+-]?(?:nan|inf|infinity)");

  /** The groups are the sign, the digits after leading zeros, the fraction and the exponent. */
  private static final Pattern FLOAT =
      Pattern.compile("(?:\\+|(-))?(?=\\.?\\d)0*+(\\d*+)(?:\\.(\\d*+))?([eE][+-]?\\d++)?");

  private FieldValues() {}

  static JsonSlice toJson(String field, String text) throws Refusal {
    if (NumberSyntax.SHORT_JSON.matches(text)) {
      return JsonSlice.of(text);
    }
    char suffix = text.charAt(text.length() - 1);
    String digits = text.substring(0, text.length() - 1);
    if ((suffix == 'i' || suffix == 'u') && NumberSyntax.WHOLE.matches(digits)) {
      try {
        return suffix == 'i'
            ? JsonSlice.ofLong(Long.parseLong(digits))
            : JsonSlice.of(Long.toUnsignedString(Long.parseUnsignedLong(digits)));
      } catch (NumberFormatException e) {
        String type = suffix == 'i' ? "a signed" : "an unsigned";
        throw wrong(field, text, "is outside the range of " + type + " 64-bit integer");
      }
    } else if (TRUE.contains(text) || FALSE.contains(text)) {
      return JsonSlice.of(String.valueOf(TRUE.contains(text)));
    } else if (NOT_FINITE.matcher(text).matches()) {
      return JsonSlice.NULL;
    }
    Matcher number = FLOAT.matcher(text);
    if (!number.matches()) {
      throw wrong(field, text, "is no number or boolean: put text in double quotes");
    }
    String json = inJsonSyntax(number);
    if (!NumberSyntax.SHORT_JSON.matches(json)) {
      throw wrong(field, text, "has more digits than a float can have");
    }
    return JsonSlice.of(json);
  }

  private static String inJsonSyntax(Matcher number) {
    String fraction = number.group(3);
    return (number.group(1) == null ? "" : "-")
        + (number.group(2).isEmpty() ? "0" : number.group(2))
        + (fraction == null || fraction.isEmpty() ? "" : "." + fraction)
        + (number.group(4) == null ? "" : number.group(4));
  }

  private static Refusal wrong(String field, String text, String why) {
    return Refusal.undecodable(
        "the field %s holds %s, which %s".formatted(Text.quote(field), Text.quote(text), why));
  }
}
