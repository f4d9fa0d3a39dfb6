package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Lookalike;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.config.YamlScalar;
import io.headwater.core.route.FilterValue;
import io.headwater.core.route.FilterValue.Kind;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.text.Text;
import io.headwater.core.value.NumberSyntax;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a route's {@code filter}. */
final class FilterReader {
  private static final Pattern ANY = Pattern.compile("\\*");

  private FilterReader() {}

  static Map<String, List<FilterValue>> read(Section route, SourcePattern match, ShapeRules shaping)
      throws ConfigException {
    Section conditions = route.section("filter");
    Map<String, List<FilterValue>> filter = new LinkedHashMap<>();
    for (String path : conditions.keys(Lookalike.IN_PATH)) {
      if (!conditions.isLiteralKey(path) && isMadeByRoute(path, match, shaping)) {
        throw conditions.error(
            path,
            "a filter reads the payload as it was sent, and "
                + Text.quote(path)
                + " is a capture or a column that the route makes; write the field's path, or put"
                + " the value in match. If the payload has it too, put "
                + Lookalike.LITERAL_TAG
                + " before it");
      }
      List<YamlScalar> values = conditions.scalars(path, Lookalike.IN_FILTER, ANY);
      if (values.isEmpty()) {
        throw conditions.error(
            path,
            "a filter needs a value, a list of values in brackets, or \"*\" for any; it reads no"
                + " comparison");
      }
      filter.put(path, values.stream().flatMap(FilterReader::meanings).toList());
    }
    return filter;
  }

  private static boolean isMadeByRoute(String path, SourcePattern match, ShapeRules shaping) {
    return match.captures().contains(path)
        || Stream.of(shaping.rename(), shaping.keep(), shaping.headers())
            .anyMatch(step -> step.containsValue(path) && !step.containsKey(path));
  }

  private static Stream<FilterValue> meanings(YamlScalar value) {
    String text = value.text();
    if (!value.isQuoted() && text.matches("0x\\p{XDigit}{1,16}")) {
      return Stream.of(
          new FilterValue(Kind.TEXT, text),
          new FilterValue(Kind.NUMBER, new BigInteger(text.substring(2), 16).toString()));
    }
    return Stream.of(new FilterValue(kindOf(value), text));
  }

  private static Kind kindOf(YamlScalar value) {
    String text = value.text();
    if (value.isLiteral()) {
      return Kind.TEXT;
    }
    if (ANY.matcher(text).matches()) {
      return Kind.ANY;
    }
    if (ValueParsers.isBool(text)) {
      return ValueParsers.bool(text) ? Kind.TRUE : Kind.FALSE;
    }
    if (value.isNull() || (!value.isQuoted() && text.equals("None"))) {
      return Kind.NULL;
    }
    return !value.isQuoted() && NumberSyntax.IN_FILTER.matches(text) ? Kind.NUMBER : Kind.TEXT;
  }
}
