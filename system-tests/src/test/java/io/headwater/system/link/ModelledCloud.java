package io.headwater.system.link;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.WireCost;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Zerobus behind a {@link ModelledLink}, with the costs of the SDK or of compressed streams. */
final class ModelledCloud implements Destination {
  /** The bytes up in each round trip: TCP, TLS and a token, then TCP, TLS and the call. */
  private static final List<Integer> SDK_OPEN = List.of(60, 700, 1300, 60, 700, 1900, 200);

  private static final List<Integer> KEPT_CONNECTION_OPEN = List.of(1200, 2400);
  private static final List<Integer> SCHEMA_READ = List.of(60, 700, 1400);
  private static final double PACKET_HEADERS = 1.04;
  private static final int JSON_BATCH_BYTES = 200;
  private static final int ARROW_BATCH_BYTES = 1500;

  private final SimulatedClock clock;
  private final ModelledLink link;
  private final Set<Stream> streams = new LinkedHashSet<>();

  /** The bytes on the link for each byte of rows. Below 1, streams behave as our own client's. */
  final double wireShare;

  final Set<TableName> stalledTables = new HashSet<>();
  final Set<TableName> tablesThatNeverOpen = new HashSet<>();
  final Set<TableName> unreachableTables = new HashSet<>();
  final Map<TableName, Long> lastAckNanos = new HashMap<>();
  Duration ackDelay = Duration.ofMillis(150);
  Supplier<Duration> ackJitter = () -> Duration.ZERO;
  boolean isOverUplink = true;

  /** As they are on the link, without any overhead. */
  double newBytes;

  double repeatedBytes;
  int batches;
  int timeouts;
  int mostOpensAtOnce;
  private int opens;

  ModelledCloud(SimulatedClock clock, ModelledLink link, double wireShare) {
    this.clock = clock;
    this.link = link;
    this.wireShare = wireShare;
  }

  /** Fails every open stream, and drops what it has on the link. */
  void endStreams(Problem problem) {
    for (Stream stream : List.copyOf(streams)) {
      link.cancel(stream);
      List<CompletableFuture<List<RejectedRow>>> unanswered = List.copyOf(stream.unanswered);
      stream.close();
      stream.ending = problem;
      unanswered.forEach(stream::fail);
    }
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    if (unreachableTables.contains(table)) {
      return CompletableFuture.failedFuture(scripted(Problem.UNREACHABLE));
    }
    if (tablesThatNeverOpen.contains(table)) {
      return new CompletableFuture<>();
    }
    mostOpensAtOnce = Math.max(mostOpensAtOnce, ++opens);
    return exchange(wireShare < 1 ? KEPT_CONNECTION_OPEN : SDK_OPEN)
        .whenComplete((done, failure) -> opens--)
        .thenApply(done -> new Stream(table));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    List<Column> columns = List.of(new Column("text", ColumnType.Scalar.STRING, true));
    return exchange(SCHEMA_READ)
        .thenApply(done -> SchemaAnswer.of(TableSchema.fixed(columns, null)));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, 10 * Sizes.MB, false, isOverUplink);
  }

  @Override
  public void suspectConnection() {
    timeouts++;
  }

  @Override
  public void close() {
    // It holds nothing.
  }

  private static DeliveryFailure scripted(Problem problem) {
    return new DeliveryFailure(problem, "scripted", "None.");
  }

  private CompletableFuture<Void> exchange(List<Integer> flights) {
    if (flights.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> answered = new CompletableFuture<>();
    link.send(answered, flights.get(0), () -> answered.complete(null));
    return answered.thenCompose(done -> exchange(flights.subList(1, flights.size())));
  }

  private final class Stream implements TableStream {
    private final TableName table;
    private final Deque<CompletableFuture<List<RejectedRow>>> unanswered = new ArrayDeque<>();
    private Problem ending = Problem.OTHER;
    private long lastDueNanos;
    private double unconfirmedBytes;

    Stream(TableName table) {
      this.table = table;
      streams.add(this);
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      CompletableFuture<List<RejectedRow>> answer = new CompletableFuture<>();
      if (!streams.contains(this)) {
        fail(answer);
        return answer;
      }
      batches++;
      unanswered.add(answer);
      double bytes = rows.stream().mapToLong(row -> row.json().length).sum() * wireShare;
      unconfirmedBytes += bytes;
      link.send(
          this,
          bytes * PACKET_HEADERS + (wireShare < 1 ? ARROW_BATCH_BYTES : JSON_BATCH_BYTES),
          () -> {
            long delayNanos = ackDelay.plus(ackJitter.get()).toNanos();
            lastDueNanos = Math.max(lastDueNanos, clock.nanos() + delayNanos);
            clock.after(lastDueNanos - clock.nanos(), () -> acknowledge(bytes));
          });
      return answer;
    }

    private void acknowledge(double bytes) {
      if (!streams.contains(this)) {
        repeatedBytes += bytes;
      } else if (!stalledTables.contains(table)) {
        newBytes += bytes;
        unconfirmedBytes -= bytes;
        lastAckNanos.put(table, clock.nanos());
        unanswered.remove().complete(List.of());
      }
    }

    private void fail(CompletableFuture<List<RejectedRow>> answer) {
      answer.completeExceptionally(scripted(ending));
    }

    @Override
    public WireCost wireCost() {
      return new WireCost(wireShare, wireShare < 1 ? ARROW_BATCH_BYTES : 0);
    }

    @Override
    public long heldBytes(long unconfirmedRowBytes) {
      return unconfirmedRowBytes
          - (wireShare < 1 ? (long) (unconfirmedBytes / wireShare - unconfirmedBytes) : 0);
    }

    @Override
    public void close() {
      streams.remove(this);
      if (wireShare < 1) {
        link.cancel(this);
      }
    }
  }
}
