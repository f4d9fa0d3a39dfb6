package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.FakeDestination;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cloud service in memory that counts what would cost bytes. Its tables share one schema. */
final class CountingCloud extends FakeDestination {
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

  @Nullable TableTransport transport;
  int schemaReads;
  int opens;

  CountingCloud() {
    super(/* namesRejectedRows= */ true, /* isOverUplink= */ false);
  }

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
    return schemaProblem == null
        ? CompletableFuture.completedFuture(
            SchemaAnswer.of(TableSchema.fixed(List.copyOf(columns), rescueColumn)))
        : CompletableFuture.failedFuture(failure(schemaProblem));
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    opens++;
    if (refusesSchemaOnce) {
      refusesSchemaOnce = false;
      return CompletableFuture.failedFuture(
          failure(Problem.OTHER).reopening(DeliveryFailure.Reopen.WITH_NEW_SCHEMA));
    }
    Problem problem = openProblem.apply(table);
    return problem == null
        ? CompletableFuture.completedFuture(new CountingStream(table))
        : CompletableFuture.failedFuture(failure(problem));
  }

  @Override
  public @Nullable TableTransport transport(TableName table) {
    return transport;
  }

  private final class CountingStream extends FakeStream {
    CountingStream(TableName table) {
      super(table);
    }

    @Override
    protected void received(Pending batch) {
      if (sendProblem == null) {
        rows.addAll(batch.texts());
        acknowledgeOldest();
      } else {
        fail(failure(sendProblem));
      }
    }
  }
}
