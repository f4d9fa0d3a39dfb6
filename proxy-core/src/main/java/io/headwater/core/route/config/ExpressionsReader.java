package io.headwater.core.route.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.expression.FieldName;
import io.headwater.core.expression.RouteExpression;
import io.headwater.core.lookup.LookupTable;
import io.headwater.core.redact.Credentials;
import io.headwater.core.route.Condition;
import io.headwater.core.route.Lookup;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.shape.DropList;
import io.headwater.core.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a route's {@code where} and {@code compute}. A name that could never have a value is
 * refused, since it would silently fail a condition or leave a column null.
 */
final class ExpressionsReader {
  private static final int MAX_LABEL_CHARS = 100;

  private ExpressionsReader() {}

  static @Nullable Condition where(Section route, SourcePattern match, ShapeRules shaping)
      throws ConfigException {
    if (!route.has("where")) {
      return null;
    }
    RouteExpression where = route.require("where", RouteExpression::condition);
    for (FieldName field : where.fields()) {
      String name = field.toString();
      if (field.isColumn(name) && !match.captures().contains(name) && isMade(name, shaping)) {
        throw route.error(
            "where",
            "where reads the payload as it was sent, and %s is a column that the route makes; write"
                    .formatted(Text.quote(name))
                + " the fields that it is made from. If the payload has it too, write record."
                + name);
      }
    }
    return new Condition(where, label(route.written("where"), where));
  }

  /** The label is stored with each record and shown widely, so it is short and has no secret. */
  private static String label(String written, RouteExpression where) {
    String line = written.replaceAll("\\s*\\R\\s*", " ");
    String hash = "#" + Hashing.crc32c().hashString(line, UTF_8);
    if (where.fields().stream().anyMatch(ExpressionsReader::isCredential)) {
      return hash;
    }
    return line.length() <= MAX_LABEL_CHARS ? line : Text.shorten(line, MAX_LABEL_CHARS) + hash;
  }

  static Map<String, RouteExpression> computed(Section route, @Nullable Lookup lookup)
      throws ConfigException {
    Section compute = route.section("compute");
    Map<String, RouteExpression> computed = new LinkedHashMap<>();
    for (String column : compute.keys(ForeignSyntax.IN_COLUMN)) {
      computed.put(column, compute.require(column, RouteExpression::of));
    }
    Set<String> notYetMade = new HashSet<>();
    computed.forEach(
        (column, expression) -> {
          if (!expression.reads(column)) {
            notYetMade.add(column);
          }
        });
    boolean isLookupLater = lookup != null && computed.containsKey(lookup.key());
    for (Map.Entry<String, RouteExpression> entry : computed.entrySet()) {
      String column = entry.getKey();
      if (notYetMade.remove(column) && route.section("set").has(column)) {
        throw compute.error(
            column, "set gives the column " + Text.quote(column) + " too; keep one");
      }
      for (String later : isLookupLater ? concat(notYetMade, columnsOf(lookup)) : notYetMade) {
        if (entry.getValue().reads(later)) {
          throw compute.error(
              column,
              "%s reads %s, which is made after it; move it down. If the payload has that"
                      .formatted(column, Text.quote(later))
                  + " field, write record."
                  + later);
        }
      }
      isLookupLater &= lookup != null && !column.equals(lookup.key());
    }
    return computed;
  }

  /** A form's credential is taken out on arrival, unless the route says what becomes of it. */
  static void requireCredentialsKept(Section entry, Route route) throws ConfigException {
    if (!route.format().isForm() && !route.reading().httpGet()) {
      return;
    }
    for (String name : route.fieldsInExpressions()) {
      if (Credentials.isListed(name)
          && !route.names(name)
          && !new DropList(route.shaping()).names(name)) {
        throw entry.error(
            entry.has("where") ? "where" : "compute",
            "a form loses its %s on arrival, as a credential; to read it here, add it to drop,"
                    .formatted(Text.quote(name))
                + " or to rename if it should be sent");
      }
    }
  }

  private static boolean isCredential(FieldName field) {
    String path = field.toString();
    String key = path.substring(path.lastIndexOf('.') + 1);
    return Credentials.isListed(key) || Credentials.isTokenParameter(key);
  }

  private static boolean isMade(String name, ShapeRules shaping) {
    RouteExpression computed = shaping.computed().get(name);
    return (computed != null && !computed.reads(name))
        || shaping.constants().containsKey(name)
        || columnsOf(shaping.lookup()).contains(name)
        || shaping.headers().containsValue(name)
        || Stream.of(shaping.rename(), shaping.keep())
            .anyMatch(step -> step.containsValue(name) && !step.containsKey(name));
  }

  private static List<String> columnsOf(@Nullable Lookup lookup) {
    LookupTable table = lookup == null ? null : lookup.table();
    return table == null ? List.of() : table.columns();
  }

  private static List<String> concat(Set<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
