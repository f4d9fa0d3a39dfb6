package io.headwater.system.year;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A cloud service in memory, which has every table and notes the number of each row. */
final class MemoryCloud implements Destination {
  enum Link {
    UP,
    REFUSING,
    SILENT
  }

  private static final DeliveryFailure UNREACHABLE =
      new DeliveryFailure(DeliveryFailure.Problem.UNREACHABLE, "the link is down", "Wait.");
  private static final TableSchema FIRST_SCHEMA =
      TableSchema.fixed(
          List.of(
              new Column("n", ColumnType.Scalar.BIGINT, false),
              new Column("noise", ColumnType.Scalar.STRING, false),
              new Column("check", ColumnType.Scalar.BIGINT, false),
              new Column("kind", ColumnType.Scalar.STRING, true)),
          null);

  final String name;
  final BitSet delivered = new BitSet(Audit.MOST_RECORDS);
  Link link = Link.UP;
  long wrongRows;
  long duplicates;

  private final Map<TableName, TableSchema> altered = new HashMap<>();

  MemoryCloud(String name) {
    this.name = name;
    altered.put(SimulatedGateway.DEAD_LETTER_TABLE, TableSchema.growing(List.of()));
  }

  boolean isUp() {
    return link == Link.UP;
  }

  void addColumn(TableName table, String column) {
    List<Column> columns = new ArrayList<>(altered.getOrDefault(table, FIRST_SCHEMA).columns());
    columns.add(new Column(column, ColumnType.Scalar.BIGINT, true));
    altered.put(table, TableSchema.fixed(columns, null));
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    return answer(() -> new Stream(table));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return answer(() -> SchemaAnswer.of(altered.getOrDefault(table, FIRST_SCHEMA)));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(Sizes.MB, true, false, /* timeColumn= */ null);
  }

  @Override
  public void close() {
    // It outlives the gateway.
  }

  private <T> CompletableFuture<T> answer(Supplier<T> work) {
    return switch (link) {
      case UP -> CompletableFuture.completedFuture(work.get());
      case REFUSING -> CompletableFuture.failedFuture(UNREACHABLE);
      case SILENT -> new CompletableFuture<>();
    };
  }

  private final class Stream implements TableStream {
    private final TableName table;
    private boolean isBroken;

    Stream(TableName table) {
      this.table = table;
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      if (isBroken) {
        return new CompletableFuture<>();
      }
      isBroken = !isUp();
      return answer(() -> store(rows));
    }

    @Override
    public void close() {
      isBroken = true;
    }

    private List<RejectedRow> store(List<Row> rows) {
      if (!table.equals(SimulatedGateway.DEAD_LETTER_TABLE)) {
        for (Row row : rows) {
          int number = RecordText.numberOf(row.json());
          wrongRows += RecordText.isSound(row.json(), table) ? 0 : 1;
          duplicates += delivered.get(number) ? 1 : 0;
          delivered.set(number);
        }
      }
      return List.of();
    }
  }
}
