package io.headwater.system.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableTransport;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cloud service in memory that counts what would cost bytes. Its tables share one schema. */
final class CountingCloud implements Destination {
  final List<Column> columns =
      new ArrayList<>(List.of(new Column("n", ColumnType.Scalar.BIGINT, true)));
  final List<String> rows = new ArrayList<>();
  @Nullable String rescueColumn;

  /** Why a table's stream does not open, or null. */
  Function<TableName, @Nullable Problem> openProblem = table -> null;

  @Nullable Problem sendProblem;
  @Nullable Problem schemaProblem;

  /** Whether the next open says that the schema has changed. */
  boolean refusesSchemaOnce;

  @Nullable TableTransport way;
  int schemaReads;
  int opens;
  int batches;

  void addColumn(String name, ColumnType type) {
    columns.add(new Column(name, type, true));
  }

  void resetCounts() {
    schemaReads = 0;
    opens = 0;
    batches = 0;
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    schemaReads++;
    return answer(
        schemaProblem, SchemaAnswer.of(TableSchema.fixed(List.copyOf(columns), rescueColumn)));
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    opens++;
    if (refusesSchemaOnce) {
      refusesSchemaOnce = false;
      return CompletableFuture.failedFuture(
          new DeliveryFailure(Problem.OTHER, "scripted", "Wait.")
              .reopening(DeliveryFailure.Reopen.WITH_NEW_SCHEMA));
    }
    return answer(openProblem.apply(table), new Stream());
  }

  @Override
  public @Nullable TableTransport transport(TableName table) {
    return way;
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, true, false);
  }

  @Override
  public void close() {
    // It holds nothing.
  }

  private static <T> CompletableFuture<T> answer(@Nullable Problem problem, T value) {
    return problem == null
        ? CompletableFuture.completedFuture(value)
        : CompletableFuture.failedFuture(new DeliveryFailure(problem, "scripted", "Mend it."));
  }

  private final class Stream implements TableStream {
    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> batch) {
      batches++;
      if (sendProblem == null) {
        batch.forEach(row -> rows.add(new String(row.json(), UTF_8)));
      }
      return answer(sendProblem, List.of());
    }

    @Override
    public void close() {
      // It holds nothing.
    }
  }
}
