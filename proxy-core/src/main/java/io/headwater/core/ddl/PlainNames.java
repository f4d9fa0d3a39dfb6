package io.headwater.core.ddl;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Says which names need no quotes in SQL. */
final class PlainNames {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  /** The words of BigQuery and of Databricks' ANSI mode together. Needless quotes do no harm. */
  private static final Set<String> RESERVED_WORDS =
      Set.of(
          """
          all alter and anti any array as asc assert_rows_modified at authorization between both by
          call case cast check collate collation column commit constraint contains create cross cube
          current current_date current_time current_timestamp current_user default define delete
          desc describe distinct drop else end enum escape except exclude execute exists external
          extract false fetch filter following for foreign from full function global grant
          graph_table group grouping groups hash having if ignore in inner insert intersect interval
          into is join lateral leading left like limit local lookup merge minus natural new no not
          null nulls of on only or order out outer over overlaps partition position preceding
          primary proto qualify range recursive references respect revoke right rollback rollup row
          rows select semi session_user set some sql start struct table tablesample then to trailing
          treat true truncate unbounded union unique unknown unnest update user using values when
          where window with within\
          """
              .split("\\s"));

  private PlainNames() {}

  static boolean isPlain(String name) {
    return PLAIN_NAME.matcher(name).matches()
        && !RESERVED_WORDS.contains(name.toLowerCase(Locale.ROOT));
  }
}
