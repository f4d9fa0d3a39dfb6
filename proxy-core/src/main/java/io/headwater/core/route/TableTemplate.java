package io.headwater.core.route;

import io.headwater.core.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A route's table, whose name may hold captures such as {@code {kind}}. */
public record TableTemplate(String text) {
  /** Matches a use of a capture in any key of a route. Group 1 is the capture's name. */
  public static final Pattern CAPTURE = Pattern.compile("\\{(\\w+)}");

  public TableTemplate {
    if (TableName.parse(CAPTURE.matcher(text).replaceAll("x")) == null) {
      throw new IllegalArgumentException(
          "write " + TableName.FORM + "; a part may hold a {capture}");
    }
  }

  public List<String> captures() {
    return CAPTURE.matcher(text).results().map(found -> found.group(1)).toList();
  }

  /** The table, or null if its name depends on the source. */
  public @Nullable TableName fixed() {
    return TableName.parse(text);
  }

  /** The table's name with the captured values filled in. The result may be invalid. */
  public String fill(Map<String, String> captured) {
    return CAPTURE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(captured.getOrDefault(found.group(1), "")));
  }

  @Override
  public String toString() {
    return text;
  }
}
