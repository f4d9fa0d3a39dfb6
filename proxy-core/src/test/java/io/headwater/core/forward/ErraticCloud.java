package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.PartialAck;
import io.headwater.core.destination.TableStream.WireCost;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.uplink.UplinkMeter;
import java.time.Duration;
import java.util.ArrayList;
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
 * A cloud in simulated time with two transports, as Zerobus has on a metered link. The compressed
 * one confirms parts of batches, and leaves a bad row to the plain one, which ends the stream for
 * it.
 */
final class ErraticCloud extends FakeDestination {
  private static final int OPEN_BYTES = 10_000;

  /** In the order of their first arrival. */
  final Set<String> stored = new LinkedHashSet<>();

  final List<String> confirmed = new ArrayList<>();

  int opens;
  int opensToRefuse;
  boolean compresses;
  UplinkMeter meter = UplinkMeter.NONE;
  private final Map<TableName, Integer> plainStreamsLeft = new HashMap<>();
  private final SimulatedClock clock;
  private final Random random;
  private final Problem rejection;
  private final Predicate<String> isBad;

  ErraticCloud(SimulatedClock clock, Random random, Problem rejection, Predicate<String> isBad) {
    super(/* namesRejectedRows= */ false, /* isOverUplink= */ true);
    this.clock = clock;
    this.random = random;
    this.rejection = rejection;
    this.isBad = isBad;
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    return begin(table, false);
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table, @Nullable TableSchema schema) {
    return begin(table, compresses && plainStreamsLeft.merge(table, -1, Integer::sum) < 0);
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return CompletableFuture.completedFuture(new SchemaAnswer(null, true));
  }

  /** Silences a stream, or ends it with a failure that is not a row's. */
  void breakAStream() {
    if (openStreams.isEmpty()) {
      return;
    }
    ErraticStream stream = (ErraticStream) openStreams.get(random.nextInt(openStreams.size()));
    switch (random.nextInt(5)) {
      case 0 -> stream.isSilent = true;
      case 1 -> stream.end(failure(Problem.OTHER).reopening(Reopen.AT_ONCE));
      case 2 -> stream.end(failure(Problem.ROTATED));
      case 3 -> stream.end(failure(Problem.THROTTLED));
      default -> stream.end(failure(Problem.UNREACHABLE));
    }
  }

  private CompletableFuture<TableStream> begin(TableName table, boolean isCompressed) {
    opens++;
    meter.add(OPEN_BYTES);
    if (opensToRefuse > 0) {
      opensToRefuse--;
      return CompletableFuture.failedFuture(failure(Problem.UNREACHABLE));
    }
    CompletableFuture<TableStream> opened = new CompletableFuture<>();
    clock.after(someTime(), () -> opened.complete(new ErraticStream(table, isCompressed)));
    return opened;
  }

  private long someTime() {
    return Duration.ofMillis(100 + random.nextInt(200)).toNanos();
  }

  private final class ErraticStream extends FakeStream {
    private final boolean isCompressed;

    private @Nullable PartialAck partialAck;
    private boolean isSilent;

    ErraticStream(TableName table, boolean isCompressed) {
      super(table);
      this.isCompressed = isCompressed;
    }

    @Override
    protected void received(Pending batch) {
      meter.add(Row.bytesOf(batch.rows()));
      clock.after(someTime(), this::answer);
    }

    @Override
    public WireCost wireCost() {
      return new WireCost(isCompressed ? 0.25 : 1, 0);
    }

    @Override
    public @Nullable PartialAck partialAck() {
      return partialAck;
    }

    private void answer() {
      if (isSilent || pending.isEmpty() || !isOpen()) {
        return;
      }
      if (isGood(pending.element())
          && (pending.stream().allMatch(this::isGood) || random.nextBoolean())) {
        confirm(pending.element().texts());
        acknowledgeOldest();
      } else if (isCompressed) {
        plainStreamsLeft.put(table, 1 + random.nextInt(20));
        end(failure(Problem.OTHER).reopening(Reopen.WITH_NEW_SCHEMA));
      } else {
        end(failure(rejection));
      }
    }

    private boolean isGood(Pending batch) {
      return batch.texts().stream().noneMatch(isBad);
    }

    private void confirm(List<String> rows) {
      stored.addAll(rows);
      confirmed.addAll(rows);
    }

    /** Some of the batches ahead of any bad one are stored, though they get no ack. */
    private void end(DeliveryFailure failure) {
      if (isCompressed && !pending.isEmpty()) {
        List<Row> rows = pending.element().rows();
        List<String> texts = pending.element().texts();
        long good = texts.stream().takeWhile(isBad.negate()).count();
        int part = (int) Math.min(good, random.nextInt(rows.size()));
        confirm(texts.subList(0, part));
        partialAck =
            part == 0
                ? null
                : new PartialAck(rows.get(0).sequence(), rows.get(part - 1).sequence(), part);
      }
      pending.stream()
          .limit(random.nextInt(pending.size() + 1))
          .takeWhile(this::isGood)
          .forEach(batch -> stored.addAll(batch.texts()));
      fail(failure);
    }
  }
}
