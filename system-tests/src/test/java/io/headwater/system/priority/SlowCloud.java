package io.headwater.system.priority;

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
import io.headwater.core.model.TableName;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A destination in simulated time, behind a link of 64 kbit/s on which everything queues. */
final class SlowCloud implements Destination {
  static final long BYTES_A_SECOND = 8000;

  private static final Duration ROUND_TRIP = Duration.ofMillis(1200);
  private static final int HANDSHAKE_BYTES = 600;
  private static final int SCHEMA_TRIPS = 4;
  private static final int OPEN_TRIPS = 7;

  /** A confirmed row. */
  record Arrival(TableName table, String json, Duration time) {}

  final List<Arrival> arrivals = new ArrayList<>();
  final List<TableName> opens = new ArrayList<>();

  /** How opens of a table fail. With a timeout they never end. */
  final Map<TableName, Problem> broken = new HashMap<>();

  /** How long each table's last stream took to open. */
  final Map<TableName, Duration> openTimes = new HashMap<>();

  int batches;
  int mostStreams;

  private final SimulatedClock clock;
  private long linkFreeNanos;
  private int streams;

  SlowCloud(SimulatedClock clock) {
    this.clock = clock;
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    opens.add(table);
    Problem problem = broken.get(table);
    if (problem == null) {
      Duration start = clock.elapsed();
      return roundTrips(OPEN_TRIPS)
          .thenRun(() -> openTimes.put(table, clock.elapsed().minus(start)))
          .thenApply(done -> new Stream(table));
    }
    return problem == Problem.TIMEOUT
        ? new CompletableFuture<>()
        : CompletableFuture.failedFuture(new DeliveryFailure(problem, "scripted", "None."));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return roundTrips(SCHEMA_TRIPS).thenCompose(done -> Destination.super.schema(table));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, true, true);
  }

  @Override
  public void close() {
    // It holds nothing.
  }

  private CompletableFuture<Void> roundTrips(int count) {
    return count == 1
        ? exchange(HANDSHAKE_BYTES)
        : exchange(HANDSHAKE_BYTES).thenCompose(done -> roundTrips(count - 1));
  }

  private CompletableFuture<Void> exchange(long bytes) {
    linkFreeNanos = Math.max(linkFreeNanos, clock.nanos()) + bytes * 1_000_000_000 / BYTES_A_SECOND;
    CompletableFuture<Void> answer = new CompletableFuture<>();
    clock.after(linkFreeNanos - clock.nanos() + ROUND_TRIP.toNanos(), () -> answer.complete(null));
    return answer;
  }

  private final class Stream implements TableStream {
    private final TableName table;

    Stream(TableName table) {
      this.table = table;
      mostStreams = Math.max(mostStreams, ++streams);
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      batches++;
      return exchange(100 + rows.stream().mapToLong(row -> row.json().length).sum())
          .thenApply(
              done -> {
                for (Row row : rows) {
                  arrivals.add(new Arrival(table, new String(row.json(), UTF_8), clock.elapsed()));
                }
                return List.of();
              });
    }

    @Override
    public void close() {
      streams--;
    }
  }
}
