package io.headwater.core.model;

import io.headwater.core.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A name of the form {@code catalog.schema.table}, as the sender or the route spelled it. */
public record TableName(String name) implements Comparable<TableName> {
  /** What a valid name looks like, for messages. */
  public static final String FORM =
      "catalog.schema.table, each part 1 to 255 letters, digits, _ or -";

  private static final int MAX_PART_CHARS = 255;

  public TableName {
    if (!isValid(name)) {
      throw new IllegalArgumentException(Text.quote(name) + " is not of the form " + FORM);
    }
  }

  /** The table's name, or null if the text is not a valid one. */
  public static @Nullable TableName parse(String text) {
    return isValid(text) ? new TableName(text) : null;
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

  /** Runs for each message, so it uses no regex, which would cost as much as the decoding. */
  private static boolean isValid(String text) {
    int dots = 0;
    int partChars = 0;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '.' && partChars > 0) {
        dots++;
        partChars = 0;
      } else if (!isNameCharacter(next) || ++partChars > MAX_PART_CHARS) {
        return false;
      }
    }
    return dots == 2 && partChars > 0;
  }

  private static boolean isNameCharacter(char next) {
    return next < 128 && (Character.isLetterOrDigit(next) || next == '_' || next == '-');
  }
}
