package io.headwater.system.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.PartialAck;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.WireCost;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkMeter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A cloud in simulated time with two ways, as Zerobus has on a metered link. The compressed way
 * confirms parts of batches, and leaves a bad row to the plain way, which ends the stream for it.
 */
final class ErraticCloud implements Destination {
  private static final int OPEN_BYTES = 10_000;

  private record Pending(List<Row> rows, CompletableFuture<List<RejectedRow>> answer) {}

  /** In the order of their first arrival. */
  final Set<String> stored = new LinkedHashSet<>();

  final List<String> confirmed = new ArrayList<>();
  final List<OpenStream> streams = new ArrayList<>();
  int opens;
  int opensToRefuse;
  boolean compresses;
  private final Map<TableName, Integer> plainStreamsLeft = new HashMap<>();
  private final SimulatedClock clock;
  private final Random random;
  private final Problem rejection;
  private final Predicate<String> isBad;
  private UplinkMeter meter = UplinkMeter.NONE;

  ErraticCloud(SimulatedClock clock, Random random, Problem rejection, Predicate<String> isBad) {
    this.clock = clock;
    this.random = random;
    this.rejection = rejection;
    this.isBad = isBad;
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    return begin(new OpenStream(table, false));
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table, @Nullable TableSchema schema) {
    return begin(
        new OpenStream(table, compresses && plainStreamsLeft.merge(table, -1, Integer::sum) < 0));
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return CompletableFuture.completedFuture(new SchemaAnswer(null, true));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, false, true);
  }

  @Override
  public void setMeter(UplinkMeter meter) {
    this.meter = meter;
  }

  @Override
  public void close() {
    streams.clear();
  }

  /** Silences a stream, or ends it with a failure that is not a row's. */
  void breakAStream() {
    if (streams.isEmpty()) {
      return;
    }
    OpenStream stream = streams.get(random.nextInt(streams.size()));
    switch (random.nextInt(5)) {
      case 0 -> stream.isSilent = true;
      case 1 -> stream.end(failure(Problem.OTHER).reopening(Reopen.AT_ONCE));
      case 2 -> stream.end(failure(Problem.ROTATED));
      case 3 -> stream.end(failure(Problem.THROTTLED));
      default -> stream.end(failure(Problem.UNREACHABLE));
    }
  }

  private CompletableFuture<TableStream> begin(OpenStream stream) {
    opens++;
    meter.add(OPEN_BYTES);
    if (opensToRefuse > 0) {
      opensToRefuse--;
      return CompletableFuture.failedFuture(failure(Problem.UNREACHABLE));
    }
    CompletableFuture<TableStream> opened = new CompletableFuture<>();
    clock.after(
        someTime(),
        () -> {
          streams.add(stream);
          opened.complete(stream);
        });
    return opened;
  }

  private long someTime() {
    return Duration.ofMillis(100 + random.nextInt(200)).toNanos();
  }

  private static DeliveryFailure failure(Problem problem) {
    return new DeliveryFailure(problem, "erratic", "None.");
  }

  private static List<String> texts(List<Row> rows) {
    return rows.stream().map(row -> new String(row.json(), UTF_8)).toList();
  }

  final class OpenStream implements TableStream {
    private final TableName table;
    private final boolean isCompressed;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private @Nullable DeliveryFailure ending;
    private @Nullable PartialAck partialAck;
    private boolean isSilent;

    OpenStream(TableName table, boolean isCompressed) {
      this.table = table;
      this.isCompressed = isCompressed;
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      if (ending != null) {
        return CompletableFuture.failedFuture(ending);
      }
      rows.forEach(row -> meter.add(row.json().length));
      pending.add(new Pending(rows, new CompletableFuture<>()));
      clock.after(someTime(), this::answer);
      return pending.getLast().answer();
    }

    @Override
    public WireCost wireCost() {
      return new WireCost(isCompressed ? 0.25 : 1, 0);
    }

    @Override
    public @Nullable PartialAck partialAck() {
      return partialAck;
    }

    @Override
    public void close() {
      streams.remove(this);
    }

    private void answer() {
      if (isSilent || pending.isEmpty() || !streams.contains(this)) {
        return;
      }
      if (isGood(pending.element())
          && (pending.stream().allMatch(this::isGood) || random.nextBoolean())) {
        confirm(pending.element().rows());
        pending.remove().answer().complete(List.of());
      } else if (isCompressed) {
        plainStreamsLeft.put(table, 1 + random.nextInt(20));
        end(failure(Problem.OTHER).reopening(Reopen.WITH_NEW_SCHEMA));
      } else {
        end(failure(rejection));
      }
    }

    private boolean isGood(Pending batch) {
      return texts(batch.rows()).stream().noneMatch(isBad);
    }

    private void confirm(List<Row> rows) {
      stored.addAll(texts(rows));
      confirmed.addAll(texts(rows));
    }

    /** Some of the batches ahead of any bad one are stored, though they get no ack. */
    private void end(DeliveryFailure failure) {
      if (isCompressed && !pending.isEmpty()) {
        List<Row> rows = pending.element().rows();
        long good = texts(rows).stream().takeWhile(isBad.negate()).count();
        int part = (int) Math.min(good, random.nextInt(rows.size()));
        confirm(rows.subList(0, part));
        partialAck =
            part == 0
                ? null
                : new PartialAck(rows.get(0).sequence(), rows.get(part - 1).sequence(), part);
      }
      pending.stream()
          .limit(random.nextInt(pending.size() + 1))
          .takeWhile(this::isGood)
          .forEach(batch -> stored.addAll(texts(batch.rows())));
      ending = failure;
      while (!pending.isEmpty()) {
        pending.remove().answer().completeExceptionally(failure);
      }
    }
  }
}
