package io.headwater.zerobus;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;

/** Writes tables and grants for Unity Catalog. */
final class DatabricksDialect implements SqlDialect {
  @Override
  public boolean takesColumn(String name) {
    return SqlDialect.super.takesColumn(name) && !name.equalsIgnoreCase(NewTable.RESCUE_COLUMN);
  }

  @Override
  public String create(NewTable table, String principal) {
    boolean quoteAll = table.quotesAll();
    String name = table(table.name(), quoteAll);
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
                  .formatted(table.kind().clusterBy());
        };
    String catalog = name(table.name().parts().get(0), quoteAll);
    String schema = name(table.name().parts().get(1), quoteAll);
    return createHead(table, table.kind() == NewTable.Kind.SUGGESTED)
        + end
        + """
        GRANT USE CATALOG ON CATALOG %1$s TO %4$s;
        GRANT USE SCHEMA ON SCHEMA %1$s.%2$s TO %4$s;
        GRANT SELECT, MODIFY ON TABLE %3$s TO %4$s;
        """
            .formatted(catalog, schema, name, quoted(principal));
  }
}
