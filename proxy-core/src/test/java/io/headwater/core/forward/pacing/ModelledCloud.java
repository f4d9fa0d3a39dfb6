package io.headwater.core.forward.pacing;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.WireCost;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.SimulatedClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Zerobus behind a {@link ModelledLink}, with the costs of the SDK or of compressed streams. */
final class ModelledCloud extends FakeDestination {
  /** The bytes up in each round trip: TCP, TLS and a token, then TCP, TLS and the call. */
  private static final List<Integer> SDK_OPEN = List.of(60, 700, 1300, 60, 700, 1900, 200);

  private static final List<Integer> KEPT_CONNECTION_OPEN = List.of(1200, 2400);
  private static final List<Integer> SCHEMA_READ = List.of(60, 700, 1400);
  private static final double PACKET_HEADERS = 1.04;
  private static final int JSON_BATCH_BYTES = 200;
  private static final int ARROW_BATCH_BYTES = 1500;

  private final SimulatedClock clock;
  private final ModelledLink link;

  /** The bytes on the link for each byte of rows. Below 1, streams behave as our own client's. */
  final double wireRatio;

  final Set<TableName> stalledTables = new HashSet<>();
  final Set<TableName> tablesThatNeverOpen = new HashSet<>();
  final Set<TableName> unreachableTables = new HashSet<>();
  final Map<TableName, Long> lastAckNanos = new HashMap<>();
  Duration ackDelay = Duration.ofMillis(150);
  Supplier<Duration> ackJitter = () -> Duration.ZERO;

  /** As they are on the link, without any overhead. */
  double newBytes;

  double repeatedBytes;

  int timeouts;
  int mostOpensAtOnce;
  private int opens;

  ModelledCloud(SimulatedClock clock, ModelledLink link, double wireRatio) {
    super(/* namesRejectedRows= */ false, /* isOverUplink= */ true);
    this.clock = clock;
    this.link = link;
    this.wireRatio = wireRatio;
  }

  /** Fails every open stream, and drops what it has on the link. */
  void endStreams(Problem problem) {
    for (FakeStream stream : List.copyOf(openStreams)) {
      link.cancel(stream);
      stream.close();
      stream.fail(failure(problem));
    }
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    if (unreachableTables.contains(table)) {
      return CompletableFuture.failedFuture(failure(Problem.UNREACHABLE));
    }
    if (tablesThatNeverOpen.contains(table)) {
      return new CompletableFuture<>();
    }
    mostOpensAtOnce = Math.max(mostOpensAtOnce, ++opens);
    return exchange(wireRatio < 1 ? KEPT_CONNECTION_OPEN : SDK_OPEN)
        .whenComplete((done, failure) -> opens--)
        .thenApply(done -> new ModelledStream(table));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    List<Column> columns = List.of(new Column("text", ColumnType.Scalar.STRING, true));
    return exchange(SCHEMA_READ)
        .thenApply(done -> SchemaAnswer.of(TableSchema.fixed(columns, null)));
  }

  @Override
  public void suspectConnection() {
    timeouts++;
  }

  private CompletableFuture<Void> exchange(List<Integer> flights) {
    if (flights.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> answered = new CompletableFuture<>();
    link.send(answered, flights.get(0), () -> answered.complete(null));
    return answered.thenCompose(done -> exchange(flights.subList(1, flights.size())));
  }

  private final class ModelledStream extends FakeStream {
    private long lastDueNanos;
    private double unconfirmedBytes;

    ModelledStream(TableName table) {
      super(table);
    }

    @Override
    protected void received(Pending batch) {
      double bytes = Row.bytesOf(batch.rows()) * wireRatio;
      unconfirmedBytes += bytes;
      link.send(
          this,
          bytes * PACKET_HEADERS + (wireRatio < 1 ? ARROW_BATCH_BYTES : JSON_BATCH_BYTES),
          () -> {
            long delayNanos = ackDelay.plus(ackJitter.get()).toNanos();
            lastDueNanos = Math.max(lastDueNanos, clock.nanos() + delayNanos);
            clock.after(lastDueNanos - clock.nanos(), () -> acknowledge(bytes));
          });
    }

    private void acknowledge(double bytes) {
      if (!isOpen()) {
        repeatedBytes += bytes;
      } else if (!stalledTables.contains(table)) {
        newBytes += bytes;
        unconfirmedBytes -= bytes;
        lastAckNanos.put(table, clock.nanos());
        acknowledgeOldest();
      }
    }

    @Override
    public WireCost wireCost() {
      return new WireCost(wireRatio, wireRatio < 1 ? ARROW_BATCH_BYTES : 0);
    }

    @Override
    public long heldBytes(long unconfirmedRowBytes) {
      return unconfirmedRowBytes
          - (wireRatio < 1 ? (long) (unconfirmedBytes / wireRatio - unconfirmedBytes) : 0);
    }

    @Override
    public void close() {
      super.close();
      if (wireRatio < 1) {
        link.cancel(this);
      }
    }
  }
}
