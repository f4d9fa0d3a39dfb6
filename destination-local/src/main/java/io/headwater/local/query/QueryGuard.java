package io.headwater.local.query;

import io.headwater.core.destination.database.QueryException;
import io.headwater.core.text.Text;
import io.headwater.local.query.NameRewriter.Rewritten;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.table.MergedView;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Admits one SELECT that reads only tables, judged on DuckDB's own parse tree.
 *
 * <p>Turning external access off is not enough: DuckDB still lets a query read the database's own
 * files, and some table functions have effects. So those are admitted by name.
 */
record QueryGuard(Set<String> lowerCaseTables) {
  private static final Set<String> TABLE_FUNCTIONS =
      Set.of(
          "range",
          "generate_series",
          "unnest",
          "json_each",
          "json_tree",
          "duckdb_tables",
          "duckdb_columns",
          "duckdb_functions",
          "duckdb_keywords",
          "duckdb_types",
          "pg_timezone_names");

  /** This function binds a statement that is given as text, and so out of this guard's sight. */
  private static final String PLANNING_FUNCTION = "json_serialize_plan";

  private static final Set<String> CATALOG_SCHEMAS = Set.of("information_schema", "pg_catalog");

  /** DuckDB takes an unknown table for a file, and any readable file's name has a dot or slash. */
  private static final Pattern FILE_NAME = Pattern.compile("[./\\\\]");

  private static final int MAX_LISTED_TABLES = 10;
  private static final String PARSE =
      "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)";

  void check(DuckDbSession session, Rewritten query) throws SQLException, QueryException {
    JsonObject tree = parse(session, query.sql());
    if (tree.getBoolean("error")) {
      if (!"parser".equals(tree.getString("error_type"))) {
        throw new QueryException(
            "only queries are allowed: SELECT, DESCRIBE, SUMMARIZE or SHOW TABLES");
      }
      throw query.unknownTable() != null
          ? noTable(query.unknownTable())
          : new QueryException(tree.getString("error_message"));
    }
    JsonArray statements = tree.getJsonArray("statements", new JsonArray());
    if (statements.size() != 1) {
      throw new QueryException("give one SQL statement, not " + statements.size());
    }
    checkTree(statements);
  }

  private static JsonObject parse(DuckDbSession session, String sql)
      throws SQLException, QueryException {
    try (PreparedStatement parser = session.jdbc().prepareStatement(PARSE)) {
      parser.setString(1, sql);
      try (ResultSet tree = parser.executeQuery()) {
        tree.next();
        return new JsonObject(tree.getString(1));
      }
    } catch (DecodeException e) {
      throw new QueryException("the statement nests too deep");
    }
  }

  private void checkTree(@Nullable Object tree) throws QueryException {
    if (tree instanceof JsonArray array) {
      for (Object element : array) {
        checkTree(element);
      }
    } else if (tree instanceof JsonObject node) {
      checkNode(node);
      for (Map.Entry<String, Object> member : node) {
        checkTree(member.getValue());
      }
    }
  }

  private void checkNode(JsonObject node) throws QueryException {
    Object type = node.getValue("type");
    if ("TABLE_FUNCTION".equals(type)) {
      String function = lowerCase(node.getJsonObject("function"), "function_name");
      if (!TABLE_FUNCTIONS.contains(function)) {
        throw notAllowed(function);
      }
    } else if ("FUNCTION".equals(type)
        && lowerCase(node, "function_name").equals(PLANNING_FUNCTION)) {
      throw notAllowed(PLANNING_FUNCTION);
    } else if ("BASE_TABLE".equals(type) || "SHOW_REF".equals(type)) {
      checkTable(node);
    }
  }

  private void checkTable(JsonObject node) throws QueryException {
    JsonArray path =
        node.getJsonObject("qualified_name", new JsonObject())
            .getJsonArray("path", new JsonArray());
    String name = path.stream().map(String::valueOf).collect(Collectors.joining("."));
    String table = name.replace(MergedView.ROWID_SCHEMA_SUFFIX + ".", ".");
    boolean isBare = path.size() <= 1 && !FILE_NAME.matcher(name).find();
    boolean isKnown =
        path.size() == 2
            && (lowerCaseTables.contains(table.toLowerCase(Locale.ROOT))
                || (CATALOG_SCHEMAS.contains(lowerCase(node, "schema_name"))
                    && !FILE_NAME.matcher(path.getString(1)).find()));
    if (!isBare && !isKnown) {
      throw noTable(name);
    }
  }

  /** The error for a missing table, which lists the tables that exist. */
  QueryException noTable(String name) {
    List<String> listed = lowerCaseTables.stream().sorted().limit(MAX_LISTED_TABLES).toList();
    String more = listed.size() < lowerCaseTables.size() ? " and more: SHOW TABLES" : "";
    String others =
        listed.isEmpty()
            ? "no record has been delivered yet"
            : "the tables are " + String.join(", ", listed) + more;
    return new QueryException("there is no table " + Text.quote(name) + "; " + others);
  }

  private static QueryException notAllowed(String function) {
    return new QueryException(
        "the function " + Text.quote(function) + " is not allowed: a query may only read tables");
  }

  private static String lowerCase(JsonObject node, String member) {
    return node.getString(member, "").toLowerCase(Locale.ROOT);
  }
}
