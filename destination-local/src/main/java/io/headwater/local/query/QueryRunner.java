package io.headwater.local.query;

import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbErrors;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.MergedView;
import io.headwater.local.table.ProgressTable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs users' queries, each in a session of its own. Thread-safe. */
public final class QueryRunner {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRunner.class);
  private static final int MAX_SQL_CHARS = 64 * Sizes.KB;
  private static final int VALUE_OVERHEAD_BYTES = 64;
  private static final String STORED_TABLES =
      "SELECT schema_name || '.' || table_name AS name FROM duckdb_tables() WHERE table_name <> "
          + SqlText.literal(ProgressTable.NAME);
  private static final String LIST_TABLES =
      String.format(
          "SELECT replace(name, %s, '') AS name FROM (%s) ORDER BY ALL",
          SqlText.literal(MergedView.TABLE_SUFFIX), STORED_TABLES);
  private static final Pattern SHOW_TABLES = Pattern.compile("(?i)\\s*SHOW\\s+(ALL\\s+)?TABLES");
  private static final Pattern MISSING_TABLE =
      Pattern.compile("Catalog Error: Table with name (.+?) does not exist");

  private final DatabaseFile database;
  private final QueryLimits limits;
  private final Set<Statement> running = ConcurrentHashMap.newKeySet();

  public QueryRunner(DatabaseFile database, QueryLimits limits) {
    this.database = database;
    this.limits = limits;
  }

  /** Runs one read-only statement. Blocks. */
  public SqlResult run(String sql) throws QueryException {
    if (sql.length() > MAX_SQL_CHARS) {
      throw new QueryException("the statement is longer than " + Sizes.format(MAX_SQL_CHARS));
    }
    if (sql.indexOf('\0') >= 0) {
      throw new QueryException("the statement has a NUL character: write chr(0)");
    }
    try (DuckDbSession session = database.connect()) {
      session.execute("BEGIN TRANSACTION READ ONLY");
      return checkAndRun(session, sql);
    } catch (SQLTimeoutException e) {
      throw new QueryException(
          "the query was stopped at the time limit of " + limits.timeoutSeconds() + "s");
    } catch (SQLException e) {
      throw new QueryException(DuckDbErrors.oneLine(e));
    }
  }

  public void cancelAll() {
    for (Statement statement : running) {
      try {
        statement.cancel();
      } catch (SQLException e) {
        LOG.debug("A query could not be cancelled", e);
      }
    }
  }

  private SqlResult checkAndRun(DuckDbSession session, String sql)
      throws SQLException, QueryException {
    Set<String> tables = new HashSet<>();
    Set<String> views = new HashSet<>();
    for (String stored : session.texts(STORED_TABLES)) {
      String name = MergedView.publicName(stored).toLowerCase(Locale.ROOT);
      tables.add(name);
      if (stored.endsWith(MergedView.TABLE_SUFFIX)) {
        views.add(name);
      }
    }
    NameRewriter.Rewritten query = NameRewriter.rewrite(sql, tables, views);
    QueryGuard guard = new QueryGuard(tables);
    guard.check(session, query);
    try {
      return fetch(session, SHOW_TABLES.matcher(query.sql()).matches() ? LIST_TABLES : query.sql());
    } catch (SQLException e) {
      Matcher missing = MISSING_TABLE.matcher(DuckDbErrors.oneLine(e));
      if (missing.lookingAt()) {
        throw guard.noTable(missing.group(1));
      }
      throw e;
    }
  }

  private SqlResult fetch(DuckDbSession session, String query) throws SQLException {
    List<String> names = new ArrayList<>();
    List<ResultType> types = new ArrayList<>();
    try (PreparedStatement described = session.jdbc().prepareStatement(query)) {
      ResultSetMetaData columns = described.getMetaData();
      for (int column = 1; column <= columns.getColumnCount(); column++) {
        names.add(columns.getColumnLabel(column));
        types.add(ResultType.of(columns.getColumnTypeName(column)));
      }
    }
    try (Statement statement = session.jdbc().createStatement()) {
      statement.setQueryTimeout(limits.timeoutSeconds());
      running.add(statement);
      try (ResultSet rows = statement.executeQuery(bounded(query, types))) {
        return read(rows, names, types);
      } finally {
        running.remove(statement);
      }
    }
  }

  /**
   * Wraps a query so that DuckDB itself turns values into text and blanks the rows past the bound.
   * The driver copies thousands of rows to the heap at a time, too late for a check here. The first
   * column says whether the row fits.
   */
  private String bounded(String query, List<ResultType> types) {
    int count = types.size();
    return String.format(
        Locale.ROOT,
        "SELECT fits, %s FROM (SELECT *, sum(list_sum([%d, %s])) OVER (ROWS UNBOUNDED PRECEDING) <="
            + " %d AS fits FROM (SELECT %s FROM (%s\n"
            + ") AS query(%s) LIMIT %d))",
        each(count, i -> "CASE WHEN fits THEN c" + i + " END"),
        count * VALUE_OVERHEAD_BYTES,
        each(count, i -> "strlen(c" + i + ")"),
        limits.maxBytes(),
        each(count, i -> types.get(i).toText("c" + i) + " AS c" + i),
        query,
        each(count, i -> "c" + i),
        Math.min(limits.maxRows(), limits.maxBytes() / (count * VALUE_OVERHEAD_BYTES)) + 1);
  }

  private static String each(int count, IntFunction<String> expression) {
    return IntStream.range(0, count).mapToObj(expression).collect(Collectors.joining(", "));
  }

  private SqlResult read(ResultSet found, List<String> names, List<ResultType> types)
      throws SQLException {
    List<List<SqlResult.Value>> rows = new ArrayList<>();
    while (found.next()) {
      if (rows.size() == limits.maxRows() || !found.getBoolean(1)) {
        return new SqlResult(names, rows, true);
      }
      List<SqlResult.Value> row = new ArrayList<>(types.size());
      for (int column = 0; column < types.size(); column++) {
        row.add(types.get(column).read(found.getString(column + 2)));
      }
      rows.add(row);
    }
    return new SqlResult(names, rows, false);
  }

  /**
   * The bounds on one query. Past its rows or bytes the result is cut; past its time it fails.
   *
   * @param maxBytes the result's text, plus what each value costs in memory
   */
  public record QueryLimits(int maxRows, int maxBytes, int timeoutSeconds) {
    public static final QueryLimits DEFAULTS = new QueryLimits(100_000, 16 * Sizes.MB, 30);
  }
}
