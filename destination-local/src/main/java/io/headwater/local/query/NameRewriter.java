package io.headwater.local.query;

import io.headwater.core.model.TableName;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.MergedView;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the table names in a statement into DuckDB's. It works on the text, since a name such as
 * {@code local.default.messages} or {@code site-1.2026.t} does not parse as it is typed.
 */
final class NameRewriter {
  private static final String PART = "(\"[\\w-]++\"|`[\\w-]++`|(?:\\w|-(?!-)){1,255}+)";
  private static final Pattern THREE_PARTS =
      Pattern.compile(PART + "\\." + PART + "\\." + PART + "(?![\\w$]|[^\\x00-\\x7F])");
  private static final Pattern QUOTES = Pattern.compile("[\"`]");
  private static final Pattern BLANK = Pattern.compile("--[^\\n]*+\\n?|\\p{javaWhitespace}");

  /** Matches one token. A quote that is never closed takes the rest of the statement. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)'[^']*+'?|\"[^\"]*+\"?" // a string or a quoted name
              + "|[eE]'(?:\\\\.?|''|[^'])*+'?" // a string with escapes
              + "|(\\$(?:[A-Za-z_]\\w*+)?\\$).*?(?:\\1|\\z)" // $tag$ a string $tag$
              + "|[\\w[^\\x00-\\x7F]][\\w$[^\\x00-\\x7F]]*+" // a word
              + "|.");

  private static final Pattern ROWID = Pattern.compile("(?i)\\browid\\b");
  private static final Set<String> BEFORE_A_TABLE = Set.of("from", "join", "describe", "summarize");

  private final String sql;
  private final Set<String> lowerCaseTables;

  /** The tables that are read through the view that has their row ids, in lower case. */
  private final Set<String> viaRowIdView;

  private final StringBuilder rewritten = new StringBuilder();
  private int statementEnd;
  private String previous = "";
  private @Nullable String unknownTable;

  /**
   * A statement for DuckDB.
   *
   * @param sql has no semicolon or comment at its end
   * @param unknownTable a name that stands where a table would and is none, to explain an error
   */
  record Rewritten(String sql, @Nullable String unknownTable) {}

  private NameRewriter(String sql, Set<String> lowerCaseTables, Set<String> viaRowIdView) {
    this.viaRowIdView = viaRowIdView;
    this.sql = sql;
    this.lowerCaseTables = lowerCaseTables;
  }

  static Rewritten rewrite(String sql, Set<String> lowerCaseTables, Set<String> lowerCaseViews) {
    Set<String> viaRowIdView = ROWID.matcher(sql).find() ? lowerCaseViews : Set.of();
    NameRewriter rewriter = new NameRewriter(sql, lowerCaseTables, viaRowIdView);
    for (int at = 0; at < sql.length(); ) {
      at = rewriter.copyToken(at);
    }
    return new Rewritten(
        rewriter.rewritten.substring(0, rewriter.statementEnd), rewriter.unknownTable);
  }

  private int copyToken(int start) {
    int end = sql.startsWith("/*", start) ? endOfBlockComment(start) : endOf(BLANK, start);
    if (end > start) {
      rewritten.append(sql, start, end);
      return end;
    }
    end = copyTableName(start);
    if (end == start) {
      end = endOf(TOKEN, start);
      rewritten.append(sql, start, end);
    }
    previous = sql.substring(start, end).toLowerCase(Locale.ROOT);
    if (!previous.equals(";")) {
      statementEnd = rewritten.length();
    }
    return end;
  }

  private int copyTableName(int start) {
    Matcher name = THREE_PARTS.matcher(sql).region(start, sql.length());
    if (previous.equals(".") || !name.lookingAt()) {
      return start;
    }
    String table = QUOTES.matcher(name.group()).replaceAll("");
    if (lowerCaseTables.contains(table.toLowerCase(Locale.ROOT))) {
      TableName known = new TableName(table);
      boolean needsRowIds = viaRowIdView.contains(table.toLowerCase(Locale.ROOT));
      String stored = needsRowIds ? MergedView.withRowIds(known) : SqlText.qualified(known);
      rewritten.append(' ').append(stored);
      return name.end();
    }
    if (unknownTable == null && BEFORE_A_TABLE.contains(previous)) {
      unknownTable = table;
    }
    return start;
  }

  /** Block comments nest, so no pattern can match them. */
  private int endOfBlockComment(int start) {
    int at = start + 2;
    for (int depth = 1; depth > 0 && at < sql.length(); ) {
      int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      depth += step;
      at += step == 0 ? 1 : 2;
    }
    return at;
  }

  /** The end of the pattern's match at this place, or the place itself if it has none. */
  private int endOf(Pattern pattern, int start) {
    Matcher match = pattern.matcher(sql).region(start, sql.length());
    return match.lookingAt() ? match.end() : start;
  }
}
