package io.headwater.core.forward.priority;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.SimulatedClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A destination in simulated time, behind a link of 64 kbit/s on which everything queues. */
final class SlowCloud extends FakeDestination {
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

  private final SimulatedClock clock;
  private long linkFreeNanos;

  SlowCloud(SimulatedClock clock) {
    super(/* namesRejectedRows= */ true, /* isOverUplink= */ true);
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
          .thenApply(done -> new SlowStream(table));
    }
    return problem == Problem.TIMEOUT
        ? new CompletableFuture<>()
        : CompletableFuture.failedFuture(failure(problem));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return roundTrips(SCHEMA_TRIPS).thenCompose(done -> super.schema(table));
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

  private final class SlowStream extends FakeStream {
    SlowStream(TableName table) {
      super(table);
    }

    @Override
    protected void received(Pending batch) {
      exchange(100 + Row.bytesOf(batch.rows()))
          .thenRun(
              () -> {
                batch
                    .texts()
                    .forEach(row -> arrivals.add(new Arrival(table, row, clock.elapsed())));
                acknowledgeOldest();
              });
    }
  }
}
