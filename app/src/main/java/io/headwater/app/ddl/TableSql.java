package io.headwater.app.ddl;

import io.headwater.app.config.DestinationConfig;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes the SQL that creates a table for one destination, and lets the gateway write to it.
 *
 * @param principal who is granted the table
 * @param required the columns that the destination's config puts in every row
 */
public record TableSql(Dialect dialect, String principal, List<Column> required) {
  private static final String ANY_SERVICE_ACCOUNT = "SERVICE_ACCOUNT_EMAIL";

  /** For a type of destination that the config does not have. */
  public static TableSql of(Dialect dialect) {
    return new TableSql(
        dialect, dialect == Dialect.BIGQUERY ? ANY_SERVICE_ACCOUNT : "CLIENT_ID", List.of());
  }

  public static TableSql of(DestinationConfig destination) {
    List<Column> required = new ArrayList<>();
    destination.systemColumns().stream()
        .sorted()
        .forEach(
            system -> required.add(new Column(system.column(), TableSchema.typeOf(system), true)));
    String principal = "";
    if (destination instanceof DestinationConfig.Zerobus zerobus) {
      principal = zerobus.settings().clientId();
    } else if (destination instanceof DestinationConfig.BigQuery bigQuery) {
      principal =
          bigQuery.settings().key() == null ? ANY_SERVICE_ACCOUNT : bigQuery.settings().writer();
      String timeColumn = bigQuery.settings().timeColumn();
      if (timeColumn != null) {
        required.add(new Column(timeColumn, Scalar.TIMESTAMP, true));
      }
    }
    return new TableSql(Dialect.of(destination), principal, List.copyOf(required));
  }

  /** The table's own columns and the required ones, whose types win. */
  public List<Column> columnsOf(NewTable table) {
    Map<String, Column> byName = new LinkedHashMap<>();
    Stream.concat(table.columns().stream(), required.stream())
        .forEach(column -> byName.put(column.name().toLowerCase(Locale.ROOT), column));
    return List.copyOf(byName.values());
  }

  /** The statements, each with a line end. */
  public String create(NewTable table) {
    return switch (dialect) {
      case LOCAL ->
          "-- "
              + table.name()
              + " needs no CREATE TABLE: the local destination makes tables and columns as rows"
              + " come.\n";
      case ZEROBUS -> forDatabricks(table);
      case BIGQUERY -> forBigQuery(table);
    };
  }

  private String forDatabricks(NewTable table) {
    boolean quoteAll = quotesAll(table);
    String name = dialect.table(table.name(), quoteAll);
    String end =
        switch (table.kind()) {
          case REPORT -> ");\n";
          case SUGGESTED ->
              """
                `%2$s` VARIANT -- takes the fields that fit no other column
              );
              ALTER TABLE %1$s ALTER COLUMN `%2$s` SET TAGS ('zerobus-rescue');
              """
                  .formatted(name, NewTable.RESCUE_COLUMN);
          case OTLP, OTLP_SPANS ->
              """
              )
              CLUSTER BY (%s)
              TBLPROPERTIES ('otel.schemaVersion' = 'v2', 'delta.checkpointPolicy' = 'classic');
              """
                  .formatted(table.kind().clusterBy);
        };
    List<String> parts = table.name().parts();
    return head(table, table.kind() == NewTable.Kind.SUGGESTED)
        + end
        + """
        GRANT USE CATALOG ON CATALOG %1$s TO %4$s;
        GRANT USE SCHEMA ON SCHEMA %1$s.%2$s TO %4$s;
        GRANT SELECT, MODIFY ON TABLE %3$s TO %4$s;
        """
            .formatted(
                dialect.name(parts.get(0), quoteAll),
                dialect.name(parts.get(1), quoteAll),
                name,
                dialect.quoted(principal));
  }

  /** It has no partitions: BigQuery refuses a row whose partitioning time is far from today. */
  private String forBigQuery(NewTable table) {
    String clusterBy = table.kind().clusterBy;
    return head(table, false)
        + (clusterBy.isEmpty() ? ");\n" : ")\nCLUSTER BY " + clusterBy + ";\n")
        + "GRANT `roles/bigquery.dataEditor` ON TABLE %s TO \"serviceAccount:%s\";\n"
            .formatted(
                dialect.table(table.name(), true),
                principal.replace("\\", "\\\\").replace("\"", "\\\""));
  }

  /** The statement, up to the end of its last column's line. */
  private String head(NewTable table, boolean moreFollows) {
    boolean quoteAll = quotesAll(table);
    List<Column> columns = columnsOf(table);
    StringBuilder sql =
        new StringBuilder("CREATE TABLE " + dialect.table(table.name(), quoteAll) + " (\n");
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      sql.append("  ")
          .append(dialect.name(column.name(), quoteAll))
          .append(' ')
          .append(dialect.type(column.type()))
          .append(i < columns.size() - 1 || moreFollows ? "," : "")
          .append(table.onlyNull().contains(column.name()) ? " -- only null so far\n" : "\n");
    }
    return sql.toString();
  }

  /** Senders choose any word, including those that are reserved after this release. */
  private static boolean quotesAll(NewTable table) {
    return table.kind() == NewTable.Kind.SUGGESTED;
  }
}
