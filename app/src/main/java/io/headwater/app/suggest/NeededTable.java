package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Row;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that a destination needs, with what is known of its columns. Immutable. */
public final class NeededTable {
  private final TableName name;
  private final TableSql sql;
  private final NewTable.Kind kind;
  private final List<Column> fixed;
  private final List<RoutePlan> plans;
  private final List<Row> rows;
  private final String basis;
  private final boolean isKnown;

  private NeededTable(
      NewTable fixed, TableSql sql, List<RoutePlan> plans, List<Row> rows, @Nullable String basis) {
    this.name = fixed.name();
    this.kind = fixed.kind();
    this.fixed = fixed.columns();
    this.sql = sql;
    this.plans = plans;
    this.rows = rows;
    this.basis = Objects.requireNonNullElse(basis, "nothing has arrived for it yet");
    this.isKnown = basis != null;
  }

  /** A table of senders' fields. The basis is null if nothing shows what they are. */
  static NeededTable sampled(
      TableName name, TableSql sql, List<RoutePlan> plans, @Nullable String basis) {
    NewTable none = new NewTable(name, NewTable.Kind.SUGGESTED, List.of(), Set.of());
    return new NeededTable(none, sql, plans, List.of(), basis);
  }

  /** A table whose columns the gateway decides, to which some of its rows may add others. */
  static NeededTable laidOut(
      NewTable layout, TableSql sql, List<Row> rows, @Nullable String basis) {
    return new NeededTable(layout, sql, List.of(), rows, basis);
  }

  public TableName name() {
    return name;
  }

  /** Where its columns come from, for the operator. */
  public String basis() {
    return basis;
  }

  /** Whether enough is known of its columns to create it. */
  public boolean isKnown() {
    return isKnown;
  }

  /** The same with the fields of further rows, each a JSON object. */
  public NeededTable withRows(List<String> json) {
    Stream<Row> more = json.stream().map(row -> new Row(row.getBytes(UTF_8), Set.of()));
    return new NeededTable(
        new NewTable(name, kind, fixed, Set.of()),
        sql,
        plans,
        Stream.concat(rows.stream(), more).toList(),
        "from its samples, and " + json.size() + " rescued rows");
  }

  public NewTable toCreate() {
    boolean isSampled = kind == NewTable.Kind.SUGGESTED;
    InferredColumns inferred =
        infer(plans).withoutGuesses(isSampled && sql.dialect().hasRescueColumn());
    List<Column> columns = isSampled ? inferred.suggested(name).columns() : inferred.columns();
    return new NewTable(name, kind, withFixed(columns), Set.of());
  }

  /** The columns that an existing table lacks. A field that a route drops as unknown gets none. */
  public List<Column> missingFrom(TableSchema present) {
    InferredColumns inferred = inferUndropped().withoutGuesses(present.rescueColumn() != null);
    return withFixed(inferred.columns()).stream()
        .filter(column -> present.row().positionOf(column.name()) < 0)
        .limit(Math.max(0, TableProfile.MAX_COLUMNS - present.columns().size()))
        .toList();
  }

  /** What adding columns cannot mend, in a table that is {@code present} or would be created. */
  public List<String> faults(@Nullable TableSchema present) {
    List<Column> columns =
        new ArrayList<>(present == null ? toCreate().columns() : present.columns());
    if (present != null) {
      columns.addAll(missingFrom(present));
    }
    boolean rescues =
        present == null
            ? kind == NewTable.Kind.SUGGESTED && sql.dialect().hasRescueColumn()
            : present.rescueColumn() != null;
    List<String> faults = new ArrayList<>(inferUndropped().adviceOnCredentials(name, columns));
    List<String> refused = infer(plans).refused();
    if (!refused.isEmpty()) {
      faults.add(
          "%s: no column can be named %s%s; give the route flatten: true, or a rename"
              .formatted(
                  name,
                  String.join(", ", refused.stream().limit(5).map(Text::quote).toList()),
                  refused.size() > 5 ? " and " + (refused.size() - 5) + " more" : ""));
    }
    if (columns.size() >= TableProfile.MAX_COLUMNS) {
      faults.add(name + ": further fields get no column, past " + TableProfile.MAX_COLUMNS);
    }
    if (rescues && present == null) {
      columns.add(new Column(NewTable.RESCUE_COLUMN, Scalar.VARIANT, true));
    }
    String rescue = present != null ? present.rescueColumn() : NewTable.RESCUE_COLUMN;
    TableSchema schema = TableSchema.fixed(columns, rescues ? rescue : null);
    plans.stream().filter(plan -> plan.samples() > 0).forEach(plan -> plan.tryOut(schema, faults));
    return faults;
  }

  private InferredColumns inferUndropped() {
    return infer(plans.stream().map(RoutePlan::withoutDroppable).toList());
  }

  private InferredColumns infer(List<RoutePlan> from) {
    return InferredColumns.of(from, rows, sql.dialect());
  }

  /** The fixed columns, then the others of other names, and those that every row gets. */
  private List<Column> withFixed(List<Column> others) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Column> all =
        Stream.concat(fixed.stream(), others.stream())
            .filter(one -> names.add(one.name()))
            .toList();
    return sql.columnsOf(new NewTable(name, kind, all, Set.of()));
  }
}
