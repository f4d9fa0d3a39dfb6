package io.headwater.local;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Writes each batch in one transaction. The writer's thread owns it. */
final class BatchWriter {
  /** Past this, schemas are read from the database again. */
  private static final int MAX_CACHED_SCHEMAS = 64;

  private final Database database;

  /** By the name in lower case, since names that differ in case are one table. */
  private final Map<String, StoredTable> schemas = new HashMap<>();

  private @Nullable DuckDBConnection connection;

  /** Whether the log may end with a change that is not an insert. */
  private boolean logIsMixed;

  BatchWriter(Database database) {
    this.database = database;
  }

  DuckDBConnection connect() throws SQLException {
    if (connection == null) {
      connection = database.connect();
      logIsMixed = database.logBytes() > 0;
    }
    return connection;
  }

  /** Rolls back what is unfinished and lets go of the database. Call it after any failure. */
  void disconnect() {
    schemas.clear();
    Database.closeLogging(connection);
    connection = null;
    database.close();
  }

  void forgetSchemas() {
    schemas.clear();
  }

  /** Returns once DuckDB has synced the rows to its log. */
  List<RejectedRow> write(TableName table, List<Row> rows) throws IOException, SQLException {
    List<RejectedRow> rejected = new ArrayList<>();
    List<List<Field>> parsed = new ArrayList<>(rows.size());
    for (int index = 0; index < rows.size(); index++) {
      try {
        parsed.add(RowParser.parse(rows.get(index)));
      } catch (RowParser.BadRowException e) {
        rejected.add(new RejectedRow(index, e.reason()));
      }
    }
    if (!parsed.isEmpty()) {
      StoredTable schema = schemaOf(table);
      if (schema.makeRoomFor(parsed)) {
        logIsMixed = true;
      }
      if (logIsMixed) {
        separateInserts();
      }
      append(table, schema, parsed);
    }
    return rejected;
  }

  /** The fields that have a column in the table; none if it does not exist. */
  List<String> keysOf(TableName table) throws SQLException {
    return schemaOf(table).columns().stream().map(Column::key).filter(Objects::nonNull).toList();
  }

  /** Starts a new log, so that the inserts behind damage to it are sure to fit their tables. */
  private void separateInserts() throws IOException, SQLException {
    try {
      Sql.execute(connect(), "CHECKPOINT");
    } catch (SQLException e) {
      if (!Errors.isBusy(e)) {
        throw e;
      }
      SmallFiles.replace(database.mixedLogMarker(), new byte[1]);
    }
    logIsMixed = false;
  }

  private StoredTable schemaOf(TableName table) throws SQLException {
    String name = table.name().toLowerCase(Locale.ROOT);
    StoredTable schema = schemas.get(name);
    if (schema == null) {
      if (schemas.size() == MAX_CACHED_SCHEMAS) {
        schemas.clear();
      }
      schema = StoredTable.load(connect(), table);
      schemas.put(name, schema);
    }
    return schema;
  }

  private void append(TableName table, StoredTable schema, List<List<Field>> rows)
      throws SQLException {
    DuckDBConnection open = connect();
    Sql.execute(open, "BEGIN");
    try (DuckDBAppender appender = open.createAppender(Sql.schemaOf(table), Sql.nameOf(table))) {
      for (List<Field> row : rows) {
        appendRow(appender, schema, row);
      }
      // Closing flushes too, but hides a failure.
      appender.flush();
    }
    Sql.execute(open, "COMMIT");
  }

  private static void appendRow(DuckDBAppender appender, StoredTable schema, List<Field> row)
      throws SQLException {
    List<Column> columns = schema.columns();
    Field[] cells = new Field[columns.size()];
    StringJoiner extra = null;
    for (Field field : row) {
      int position = schema.positionOf(field.key());
      if (position >= 0) {
        cells[position] = field;
      } else {
        extra = extra == null ? new StringJoiner(",", "{", "}") : extra;
        extra.add(JsonText.quote(field.key()) + ":" + field.json());
      }
    }
    if (extra != null) {
      cells[schema.extraPosition()] = Field.nested("", extra.toString());
    }
    appender.beginRow();
    for (int position = 0; position < cells.length; position++) {
      if (cells[position] == null) {
        appender.appendNull();
      } else {
        cells[position].appendTo(appender, columns.get(position).type());
      }
    }
    appender.endRow();
  }
}
