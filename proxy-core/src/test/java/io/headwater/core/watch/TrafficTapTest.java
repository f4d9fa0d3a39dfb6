package io.headwater.core.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrafficTapTest {
  private static final TableName TABLE = new TableName("main.iot.readings");
  private static final Glob ANY = new Glob("*");

  private final TrafficMonitor watch =
      new TrafficMonitor(new DeviceRegistry(MachineClock.system()::now));
  private final List<String> seen = new ArrayList<>();
  private final TrafficTap.Reader reader =
      new TrafficTap.Reader() {
        @Override
        public void record(TableName table, QueuedRecord record) {
          seen.add(record.envelope().sender().device());
        }

        @Override
        public void deadLetter(DeadLetter letter) {
          seen.add(letter.reason());
        }

        @Override
        public void unstored(UnstoredMessage message) {
          seen.add(message.outcome());
        }
      };

  @Test
  void countsWhatAReaderIsTooSlowFor() {
    TrafficTap tap = new TrafficTap(ANY, new Glob("pump*"), ANY::matches, false);
    watch.attach(tap);
    store("valve", 1, 10);
    store("pump-1", 30, 10);
    store("pump-2", 1000, 10);

    assertThat(tap.take(reader)).isEqualTo(1030 - TrafficTap.MAX_RECORDS);
    assertThat(seen).hasSize(TrafficTap.MAX_RECORDS).containsOnly("pump-1", "pump-2");

    watch.detach(tap);
    store("pump-1", 1, 10);
    assertThat(tap.take(reader)).isZero();
    assertThat(seen).hasSize(TrafficTap.MAX_RECORDS);
    assertThat(watch.recordsIn()).isEqualTo(1032);
  }

  @Test
  void holdsFewLargeRecords() {
    TrafficTap tap = new TrafficTap(ANY, ANY, ANY::matches, false);
    watch.attach(tap);
    for (int i = 0; i < 10; i++) {
      store("camera", 1, Sizes.MB);
    }
    assertThat(tap.take(reader)).isEqualTo(8);
    assertThat(seen).hasSize(2);
  }

  @Test
  void holdsFewRefusedMessages() {
    TrafficTap tap = new TrafficTap(ANY, ANY, ANY::matches, true);
    watch.attach(tap);
    IntStream.range(0, 10).forEach(i -> refuseUnrouted("topic", Sizes.MB));
    assertThat(tap.take(reader)).isEqualTo(8);
    assertThat(seen).containsExactly("refused", "refused");
  }

  @Test
  void keepsFewSamplesOfUnroutedSources() {
    IntStream.range(0, 1000).forEach(i -> refuseUnrouted("new/" + i / 4, 10));
    assertThat(watch.unrouted().all())
        .hasSize(3 * UnroutedSamples.MAX_SOURCES)
        .map(sample -> sample.envelope().source())
        .startsWith("new/50")
        .endsWith("new/249");

    IntStream.range(0, 50).forEach(i -> refuseUnrouted("large/" + i, 100 * Sizes.KB));
    refuseUnrouted("huge", Sizes.MB);
    assertThat(watch.unrouted().all()).hasSize(11).last().matches(one -> one.payload().length == 0);
  }

  private void refuseUnrouted(String source, int bytes) {
    watch.unstored(
        new UnstoredMessage.Refused(envelope("pump", source), null, new byte[bytes], "why", true));
  }

  private static Envelope envelope(String device, String source) {
    return new Envelope(
        new Sender(Protocol.MQTT, device),
        source,
        List.of(),
        new Routing("", "", JsonFormat.JSON, List.of()),
        MachineClock.system().now());
  }

  private void store(String device, int records, int bytes) {
    ByteWriter payloads = new ByteWriter(bytes);
    IntStream.range(0, records).forEach(i -> payloads.sized(new byte[bytes]));
    Envelope envelope = envelope(device, "topic");
    RecordId id = new RecordId(UUID.randomUUID(), 1);
    watch.stored(
        List.of(
            new Change.Enqueue(TABLE, new RecordGroup(id, envelope, records, payloads.toArray()))));
  }
}
