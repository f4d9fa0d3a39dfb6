package io.headwater.core.forward;

import static io.headwater.core.testing.TestQueue.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Destination;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.FixedRoutes;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.uplink.UplinkAccount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The real ingest, forwarder and retrier of dead letters, on a queue in memory and a fake clock.
 */
public class SimulatedSite {
  public final SimulatedClock clock = new SimulatedClock();
  public final MemoryFixture store;

  /** Gives the queue that the forwarder sees. A test may set its own before the start. */
  public UnaryOperator<RecordQueue> view = UnaryOperator.identity();

  public Supplier<UUID> storeId = () -> new UUID(1, 1);

  // New at each start.
  public Forwarder forwarder;
  public UplinkAccount account;
  private DeadLetterRetrier retrier;

  private final List<Route> routes;

  /** Each route is the inside of its braces. Nothing is sent before {@link #start}. */
  public SimulatedSite(String... routes) {
    this(new MemoryFixture(), routes);
  }

  public SimulatedSite(MemoryFixture store, String... routes) {
    this.store = store;
    this.routes = TestConfig.routes(routes);
  }

  public static TableName table(int number) {
    return new TableName("main.iot.t" + number);
  }

  public void start(Destination destination, ForwardSettings settings) {
    RecordQueue seen = view.apply(store.queue());
    RecordQueue queue = Intercepted.inStepWith(clock, seen);
    RowMaker rowMaker =
        new RowMaker(
            Shaper.of(routes),
            ClockHistory.unsaved(clock),
            new GatewayIdentity("test", storeId, Set.of()),
            destination.traits().timeColumn());
    try {
      account = new UplinkAccount(DESTINATION, 0, Duration.ZERO, queue, clock);
      forwarder =
          new Forwarder(
              DESTINATION,
              destination,
              settings,
              queue,
              rowMaker,
              account,
              new ForwardObserver() {});
      retrier = FixedRoutes.retrier(seen, ingest(), forwarder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    forwarder.startOn(clock);
  }

  /**
   * Takes a message as a listener does. The source is a table's name, or one that a route takes.
   */
  public void send(String source, String payload) {
    Intake intake = ingest().begin(new Sender(Protocol.HTTP, "pump-7"));
    intake.add(new Message(source, null, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
    clock.runDue();
  }

  /** Lets time pass in steps. */
  public void run(Duration time, Duration step) {
    for (long steps = time.dividedBy(step); steps > 0; steps--) {

      clock.advance(step);
    }
  }

  /** Lets time pass in steps until a condition holds, and returns how long that took. */
  public Duration runUntil(Duration limit, Duration step, BooleanSupplier isDone) {
    Duration start = clock.elapsed();
    while (!isDone.getAsBoolean()) {
      assertThat(clock.elapsed().minus(start))
          .as(() -> store.counts().toString())
          .isLessThan(limit);
      clock.advance(step);
    }
    return clock.elapsed().minus(start);
  }

  /** One round of the retrier, and what follows from it at once. */
  public void retryDeadLetters() {
    try {
      retrier.runOnce(clock.nanos());
    } catch (IOException | Refusal e) {
      throw new AssertionError(e);
    }
    clock.runDue();
  }

  public TableProgress progress(TableName table) {
    return store.queue().progress(DESTINATION, table);
  }

  /** The payloads of the dead letters, oldest first. */
  public List<String> deadLetters() {
    return store.deadLetters().stream().map(letter -> new String(letter.payload(), UTF_8)).toList();
  }

  private Ingest ingest() {
    return store.ingest(new Router(routes, null), Limits.DEFAULTS);
  }
}
