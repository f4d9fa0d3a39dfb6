package io.headwater.core.model;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name of the form {@code catalog.schema.table}, spelled as the sender or the route spelled it.
 */
public record TableName(String name) implements Comparable<TableName> {
  /** What a valid name looks like, for messages. */
  public static final String FORM =
      "catalog.schema.table, each part 1 to 255 letters, digits, _ or -";

  private static final Pattern THREE_PARTS =
      Pattern.compile("[\\w-]{1,255}\\.[\\w-]{1,255}\\.[\\w-]{1,255}");

  public TableName {
    if (!THREE_PARTS.matcher(name).matches()) {
      throw new IllegalArgumentException(Text.quote(name) + " is not of the form " + FORM);
    }
  }

  /** Returns null when the text is not a table's name. */
  public static @Nullable TableName parse(String text) {
    return THREE_PARTS.matcher(text).matches() ? new TableName(text) : null;
  }

  /** The catalog, the schema and the table. */
  public List<String> parts() {
    return List.of(name.split("\\.", -1));
  }

  @Override
  public int compareTo(TableName other) {
    return name.compareTo(other.name);
  }

  @Override
  public String toString() {
    return name;
  }
}
