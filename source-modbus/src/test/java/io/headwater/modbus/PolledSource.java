package io.headwater.modbus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.config.ConfigException;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestConfig;
import io.headwater.modbus.link.Link;
import io.headwater.modbus.poll.Poller;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source on a real link, whose periods pass on a simulated clock. */
final class PolledSource implements AutoCloseable {
  static final String TABLE = "main.iot.plc";

  final SimulatedClock clock = new SimulatedClock();
  final MemoryFixture store = new MemoryFixture();
  final Ingest ingest;
  final Link link;
  final Poller poller;
  boolean isLineShared;
  private long dueNanos = clock.nanos();
  private int recordsSeen;

  PolledSource(String url, String keys) throws ConfigException {
    this(url, keys, WhenFull.BLOCK);
  }

  PolledSource(String url, String keys, WhenFull whenFull) throws ConfigException {
    ModbusConfig config = Sources.one(url, keys);
    List<Route> routes = TestConfig.routes("match: modbus/plc, table: " + TABLE);
    ingest = new Ingest(store.queue(), new Router(routes, null), Limits.DEFAULTS, whenFull, clock);
    link = new Link(config.endpoint(), clock);
    poller = new Poller(config, config.polling(), link, ingest, dueNanos);
  }

  /** Runs the next period, and does not wait for its commit. */
  void startPoll() {
    clock.advance(Duration.ofNanos(Math.max(0, dueNanos - clock.nanos())));
    dueNanos = poller.runOnce(clock.nanos(), isLineShared);
  }

  /** Runs the next period. Returns its record's points, with ' for ", or null if it made none. */
  @Nullable String poll() {
    SourceStatus before = status();
    long missed = Math.max(0, clock.nanos() - dueNanos);
    startPoll();
    Await.until(
        "the poll is counted",
        Duration.ofMillis(1),
        () ->
            status().stored() + status().dropped() > before.stored() + before.dropped()
                || (missed == 0 && status().gaps() > before.gaps()));
    List<QueuedRecord> records = store.records(TABLE);
    if (records.size() == recordsSeen) {
      return null;
    }
    recordsSeen = records.size();
    String record = new String(records.get(recordsSeen - 1).payload(), UTF_8);
    return record.replaceFirst("^\\{\"time\":\\d+,(.*)}$", "$1").replace('"', '\'');
  }

  /** Runs periods until one makes a record, for at most a simulated minute. */
  String nextRecord() {
    for (int period = 0; period < 60; period++) {
      String record = poll();
      if (record != null) {
        return record;
      }
    }
    throw new AssertionError("no record: " + status());
  }

  SourceStatus status() {
    return poller.status();
  }

  @Override
  public void close() {
    link.close();
    store.gate().release();
    store.close();
  }
}
