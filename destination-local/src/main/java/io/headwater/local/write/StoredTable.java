package io.headwater.local.write;

import io.headwater.core.model.TableName;
import io.headwater.core.text.Text;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.DuckDbType;
import io.headwater.local.table.MergedView;
import io.headwater.local.table.StoredColumn;
import io.headwater.local.table.StoredColumn.Role;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns, and the statements that change them. None of those touches a stored value. The
 * writer's thread owns it, and throws it away when a statement fails.
 */
final class StoredTable {
  static final int MAX_COLUMNS = 500;

  /** The most columns for odd values, since each costs DuckDB memory while it is appended to. */
  static final int MAX_ODD_COLUMNS = 250;

  private static final String COLUMNS =
      "SELECT column_name, c.comment, data_type, t.table_name FROM duckdb_columns() c JOIN"
          + " duckdb_tables() t USING (table_oid) WHERE lower(t.schema_name || '.' || t.table_name)"
          + " IN (lower(%s), lower(%s)) ORDER BY column_index";
  private static final String EXTRA_COLUMN = "hw_extra";
  private static final Pattern COLUMN_NAME = Pattern.compile("\\P{Cc}{1,255}");

  private final DuckDbSession session;
  private final TableName table;
  private final List<StoredColumn> columns = new ArrayList<>();
  private final Map<String, FieldColumns> byKey = new HashMap<>();
  private final Map<String, FieldColumns> byLowerCaseKey = new HashMap<>();
  private final Set<String> lowerCaseNames = new HashSet<>();
  private int extraPlace = -1;

  /** How many of the columns exist in DuckDB so far. */
  private int defined;

  /** The statements that change the defined columns, which {@link #define} has yet to run. */
  private final List<String> changes = new ArrayList<>();

  private boolean isBehindView;

  private StoredTable(DuckDbSession session, TableName table) {
    this.session = session;
    this.table = table;
  }

  /** Reads the columns; a table that does not exist has none. */
  static StoredTable load(DuckDbSession session, TableName table) throws SQLException {
    StoredTable schema = new StoredTable(session, table);
    String name = SqlText.literal(table.name());
    String behindView = SqlText.literal(table.name() + MergedView.TABLE_SUFFIX);
    session.forEachRow(
        COLUMNS.formatted(name, behindView),
        row -> {
          DuckDbType type = DuckDbType.named(row.getString(3));
          if (type == null) {
            throw new SQLException(
                "the column %s of %s has the type %s, which Headwater does not write"
                    .formatted(Text.quote(row.getString(1)), table, row.getString(3)));
          }
          schema.register(StoredColumn.stored(row.getString(1), row.getString(2), type));
          schema.isBehindView = row.getString(4).endsWith(MergedView.TABLE_SUFFIX);
        });
    schema.defined = schema.columns.size();
    // Another DuckDB client may have dropped the view, without which no query finds the rows.
    if (schema.isBehindView && !MergedView.exists(session, table)) {
      schema.changes.addAll(MergedView.definitions(table, schema.sql(), schema.columns));
    }
    return schema;
  }

  List<StoredColumn> columns() {
    return columns;
  }

  /** The fields that have a column. */
  List<String> keys() {
    return columns.stream()
        .filter(column -> column.role() == Role.VALUES || column.role() == Role.TEXT)
        .map(StoredColumn::key)
        .toList();
  }

  /** The name of the DuckDB table that takes its rows. */
  String storedName() {
    return SqlText.nameOf(table) + (isBehindView ? MergedView.TABLE_SUFFIX : "");
  }

  /**
   * A field's columns, in any letter case; null if it has none. The exact spelling comes first,
   * since an older table may have a column for each.
   */
  @Nullable FieldColumns find(String key) {
    FieldColumns field = byKey.get(key);
    if (field == null) {
      field = byLowerCaseKey.get(key.toLowerCase(Locale.ROOT));
    }
    // Another DuckDB client may have dropped the column and left that of its odd values.
    return field == null || field.places.isEmpty() ? null : field;
  }

  /** The column that takes the field's new values. */
  StoredColumn columnOf(FieldColumns field) {
    return columns.get(field.place());
  }

  DuckDbType typeOf(FieldColumns field) {
    return columnOf(field).type();
  }

  /** The index of the column for fields that have none of their own, or -1. */
  int extraPlace() {
    return extraPlace;
  }

  boolean hasRows(String condition) throws SQLException {
    return session.hasRows("SELECT 1 FROM " + sql() + " WHERE " + condition);
  }

  boolean canAddField(String key) {
    return byKey.size() < MAX_COLUMNS && COLUMN_NAME.matcher(key).matches();
  }

  boolean canAddOddValues() {
    return count(Role.ODD_VALUES) < MAX_ODD_COLUMNS;
  }

  boolean canAddLaterValues() {
    return count(Role.LATER_VALUES) < MAX_COLUMNS;
  }

  FieldColumns addField(String key, DuckDbType type) {
    register(new StoredColumn(freeName(key), Role.VALUES, key, type));
    return columnsOf(key);
  }

  void addOddValues(FieldColumns field) {
    register(oddValues(field));
  }

  void addLaterValues(FieldColumns field, DuckDbType type) {
    String name = freeName(columns.get(field.places.get(0)).name() + "$later");
    register(new StoredColumn(name, Role.LATER_VALUES, field.key, type));
  }

  void addExtraIfMissing() {
    if (extraPlace < 0) {
      register(new StoredColumn(freeName(EXTRA_COLUMN), Role.EXTRA, "", DuckDbType.JSON));
    }
  }

  void keepAsText(FieldColumns field) {
    String name = columnOf(field).name();
    StoredColumn text = new StoredColumn(name, Role.TEXT, field.key, DuckDbType.VARCHAR);
    columns.set(field.place(), text);
    if (field.place() < defined) {
      addComment(text);
    }
    field.awaitsType = false;
  }

  /** Changes the type of a column that holds only nulls. */
  void setType(FieldColumns field, DuckDbType type) {
    StoredColumn column = columnOf(field);
    addAlter("ALTER " + column.sql() + " TYPE " + type.sql() + " USING NULL");
    columns.set(field.place(), new StoredColumn(column.name(), column.role(), column.key(), type));
  }

  /** Keeps a text column for the field's odd values, and gives its name to a new column. */
  void replaceText(FieldColumns field, DuckDbType type) {
    StoredColumn text = columnOf(field);
    StoredColumn odd = oddValues(field);
    addAlter("RENAME " + text.sql() + " TO " + odd.sql());
    addComment(odd);
    field.oddPlace = field.place();
    field.places.clear();
    columns.set(field.oddPlace, odd);
    lowerCaseNames.add(odd.name().toLowerCase(Locale.ROOT));
    register(new StoredColumn(text.name(), text.role(), text.key(), type));
  }

  boolean hasChanges() {
    return defined < columns.size() || !changes.isEmpty();
  }

  /**
   * Makes the changes in one transaction, so that a column never exists without the comment that
   * says what it holds.
   */
  void define() throws SQLException {
    List<StoredColumn> added = columns.subList(defined, columns.size());
    if (defined == 0) {
      String definitions =
          added.stream().map(StoredColumn::definition).collect(Collectors.joining(", "));
      changes.add("CREATE SCHEMA IF NOT EXISTS " + SqlText.identifier(SqlText.schemaOf(table)));
      // Another DuckDB client may have dropped the table and left its view.
      changes.addAll(MergedView.removals(SqlText.schemaOf(table), SqlText.nameOf(table)));
      changes.add("CREATE TABLE " + sql() + " (" + definitions + ")");
    } else {
      added.forEach(column -> addAlter("ADD COLUMN " + column.definition()));
    }
    added.stream().filter(column -> column.comment() != null).forEach(this::addComment);
    if (!isBehindView && byKey.values().stream().anyMatch(field -> field.places.size() > 1)) {
      addAlter("RENAME TO " + SqlText.identifier(storedName() + MergedView.TABLE_SUFFIX));
      isBehindView = true;
    }
    if (isBehindView) {
      changes.addAll(MergedView.definitions(table, sql(), columns));
    }
    session.inTransaction(() -> session.executeAll(changes));
    changes.clear();
    defined = columns.size();
  }

  private long count(Role role) {
    return columns.stream().filter(column -> column.role() == role).count();
  }

  private void register(StoredColumn column) {
    switch (column.role()) {
      case VALUES, TEXT, LATER_VALUES -> columnsOf(column.key()).places.add(columns.size());
      case ODD_VALUES -> columnsOf(column.key()).oddPlace = columns.size();
      case EXTRA -> extraPlace = columns.size();
    }
    lowerCaseNames.add(column.name().toLowerCase(Locale.ROOT));
    columns.add(column);
  }

  private FieldColumns columnsOf(String key) {
    FieldColumns field = byKey.computeIfAbsent(key, FieldColumns::new);
    byLowerCaseKey.merge(
        key.toLowerCase(Locale.ROOT),
        field,
        (first, next) -> first.places.isEmpty() ? next : first);
    return field;
  }

  private StoredColumn oddValues(FieldColumns field) {
    String name = freeName(columns.get(field.places.get(0)).name() + "_odd");
    return new StoredColumn(name, Role.ODD_VALUES, field.key, DuckDbType.VARCHAR);
  }

  /** The wanted name, with a number if another column has it. */
  private String freeName(String wanted) {
    String name = wanted;
    for (int number = 2; lowerCaseNames.contains(name.toLowerCase(Locale.ROOT)); number++) {
      name = wanted + "_" + number;
    }
    return name;
  }

  private String sql() {
    return SqlText.qualified(SqlText.schemaOf(table), storedName());
  }

  private void addAlter(String change) {
    changes.add("ALTER TABLE " + sql() + " " + change);
  }

  private void addComment(StoredColumn column) {
    String text = SqlText.literal(String.valueOf(column.comment()));
    changes.add("COMMENT ON COLUMN " + sql() + "." + column.sql() + " IS " + text);
  }

  /** Where one field's values are among a table's columns. The writer's thread owns it. */
  static final class FieldColumns {
    final String key;

    /** Its columns' indexes, oldest first. Only a number has several; the last gets new rows. */
    final List<Integer> places = new ArrayList<>(1);

    /** The number types that were found not to hold its stored values. */
    final Set<DuckDbType> ruledOut = EnumSet.noneOf(DuckDbType.class);

    /** The index of the column for its odd values, or -1. */
    int oddPlace = -1;

    /** Whether its text column is known to have had only nulls and placeholders. */
    boolean awaitsType;

    FieldColumns(String key) {
      this.key = key;
    }

    int place() {
      return places.get(places.size() - 1);
    }
  }
}
