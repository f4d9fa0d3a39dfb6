package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.config.YamlScalar;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.route.FilterValue;
import io.headwater.core.route.FilterValue.Kind;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.text.Text;
import io.headwater.core.value.NumberSyntax;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the keys of a route that act on the way in. */
final class ReadRulesReader {
  private static final Pattern ANY = Pattern.compile("\\*");
  private static final String PUT_TAG = "put " + ForeignSyntax.LITERAL_TAG + " before it";

  private ReadRulesReader() {}

  static ReadRules read(
      Section route, SourcePattern match, Formats formats, PayloadFormat format, ShapeRules shaping)
      throws ConfigException {
    String split = route.get("split", text -> text, "true");
    boolean isSwitch = ValueParsers.isBool(split);
    ReadRules rules =
        new ReadRules(
            format,
            isSwitch ? "" : route.fieldPath("split"),
            filter(route, match, shaping),
            route.has("device") ? device(route, match) : "",
            options(route, formats, format, !isSwitch || ValueParsers.bool(split)),
            route.get("http_get", ValueParsers::bool, false),
            route.get("url_token", ValueParsers::bool, false),
            ExpressionsReader.where(route, match, shaping));
    if (rules.httpGet() && format != JsonFormat.JSON && !format.isForm()) {
      throw route.error("http_get", "a query is read as a form, so http_get takes no other format");
    }
    if (format.isRaw()
        && (!rules.filter().isEmpty() || !isSwitch || !rules.devicePath().isEmpty())) {
      throw route.error("format", "a raw payload has no fields for split, filter or device");
    }
    if (format.isRaw() && rules.where() != null) {
      throw route.error("where", "a raw payload has no fields for where; name its format");
    }
    return rules;
  }

  private static String device(Section route, SourcePattern match) throws ConfigException {
    YamlScalar device = route.scalar("device", Set.of());
    String text = device.text();
    if (TableTemplate.CAPTURE.matcher(text).matches()) {
      RoutesReader.requireCaptured(route, "device", match, text);
      return text;
    }
    boolean isMistaken =
        text.contains("{")
            || match.captures().contains(text)
            || (text.startsWith(":") && !text.equals(ReadRules.CONNECTION));
    if (isMistaken && !device.isLiteral()) {
      throw route.error(
          "device",
          "device is one whole capture in braces, as in \"{id}\", or \":connection\", or a field's"
              + " path. If the payload has this field, "
              + PUT_TAG);
    }
    return route.fieldPath("device");
  }

  private static FormatOptions options(
      Section route, Formats formats, PayloadFormat format, boolean splitsTopLevel)
      throws ConfigException {
    List<PayloadFormat> configured = new ArrayList<>();
    for (PayloadFormat owner : formats.all()) {
      String key = owner.routeKeys().stream().filter(route::has).findFirst().orElse(null);
      // A route that leaves its format as json takes any that a sender's content type names.
      boolean mayBeDeclared = format == JsonFormat.JSON && !owner.mediaTypes().isEmpty();
      if (key != null && !owner.equals(format) && !mayBeDeclared) {
        String advice = ": remove it, or write format: " + owner.label();
        throw route.error(key, key + " is for " + owner.name() + advice);
      } else if (key != null) {
        configured.add(owner);
      }
    }
    if (route.has("charset") && !format.isText()) {
      throw route.error("charset", "charset is for text, and this format is read as bytes");
    }
    String decimalMark = route.get("decimal_mark", ValueParsers::decimalMark, "");
    Charset charset = route.find("charset", ValueParsers::charset);
    List<FormatOptions.OfFormat> ofFormats = new ArrayList<>();
    for (PayloadFormat owner : configured) {
      Optional.ofNullable(owner.readOptions(route)).ifPresent(ofFormats::add);
    }
    return new FormatOptions(splitsTopLevel, decimalMark, charset, List.copyOf(ofFormats));
  }

  private static Map<String, List<FilterValue>> filter(
      Section route, SourcePattern match, ShapeRules shaping) throws ConfigException {
    Section conditions = route.section("filter");
    Map<String, List<FilterValue>> filter = new LinkedHashMap<>();
    for (String path : conditions.keys(ForeignSyntax.IN_PATH)) {
      if (!conditions.isLiteralKey(path) && isMadeByRoute(path, match, shaping)) {
        throw conditions.error(
            path,
            "a filter reads the payload as it was sent, and "
                + Text.quote(path)
                + " is a capture or a column that the route makes; write the field's path, or put"
                + " the value in match. If the payload has it too, "
                + PUT_TAG);
      }
      List<YamlScalar> values = conditions.scalars(path, ForeignSyntax.IN_FILTER, ANY);
      if (values.isEmpty()) {
        throw conditions.error(
            path,
            "a filter needs a value, a list of values in brackets, or \"*\" for any; it reads no"
                + " comparison");
      }
      filter.put(path, values.stream().flatMap(ReadRulesReader::meanings).toList());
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
