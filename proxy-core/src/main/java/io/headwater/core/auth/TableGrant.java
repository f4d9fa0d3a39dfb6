package io.headwater.core.auth;

import io.headwater.core.model.TableName;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.Locale;

/** The tables that match any of some globs. Letter case is ignored, as Databricks ignores it. */
public final class TableGrant {
  public static final TableGrant ALL = new TableGrant(List.of("*"));

  private final List<Glob> globs;

  /** Throws IllegalArgumentException, with advice, if a pattern can match no table. */
  public TableGrant(List<String> patterns) {
    patterns.forEach(TableGrant::requirePattern);
    this.globs =
        patterns.stream().map(pattern -> new Glob(pattern.toLowerCase(Locale.ROOT))).toList();
  }

  /** Throws IllegalArgumentException, with advice, if the pattern can match no table. */
  public static void requirePattern(String pattern) {
    if (TableName.parse(pattern) == null
        && !(pattern.contains("*") && pattern.matches("[\\w.*-]+"))) {
      throw new IllegalArgumentException(
          Text.quote(pattern)
              + " can match no table; write catalog.schema.table, with * for any text, as in"
              + " main.iot.*");
    }
  }

  public boolean covers(TableName table) {
    String name = table.name().toLowerCase(Locale.ROOT);
    for (Glob glob : globs) {
      if (glob.matches(name)) {
        return true;
      }
    }
    return false;
  }
}
