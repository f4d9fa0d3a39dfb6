package io.headwater.system.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.rig.SlowDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Kafka's producers, against the gateway and against Apache Kafka with and without syncs. */
record KafkaComparison(Path scratch, Duration delay, Report report) {
  private static final String OURS = "Headwater, destination down";
  private static final String SYNCED = "Apache Kafka, flush.messages=1";
  private static final String UNSYNCED = "Apache Kafka, unsynced";

  void run() throws Exception {
    NumberedReadings theirs = new NumberedReadings();
    try (BenchmarkGateway gateway = BenchmarkGateway.start(scratch, delay);
        ApacheKafka kafka = new ApacheKafka(scratch, new SlowDisk(scratch).environment(delay))) {
      gateway.standIn.down();
      race("Kafka, 20 producers", 20, gateway, kafka, theirs);
      race("Kafka, 1 producer", 1, gateway, kafka, theirs);
      assertThat(kafka.stored()).isEqualTo(theirs.sent());
      gateway.finish(report, "Kafka");
    }
  }

  private void race(
      String load, int count, BenchmarkGateway gateway, ApacheKafka kafka, NumberedReadings theirs)
      throws Exception {
    System.out.println(load + ", syncs " + delay.toMillis() + " ms");
    ProcessHandle peer = kafka.program.process().toHandle();
    try (Producers ours = gateway.kafka(count);
        Producers synced = new Producers(kafka.port, count, ApacheKafka.SYNCED, theirs);
        Producers unsynced = new Producers(kafka.port, count, ApacheKafka.UNSYNCED, theirs)) {
      Rounds rounds =
          new Rounds()
              .add(OURS, () -> gateway.measure(() -> ours.flood(Rounds.LENGTH)))
              .add(SYNCED, () -> Sample.of(peer, () -> synced.flood(Rounds.LENGTH)))
              .add(UNSYNCED, () -> Sample.of(peer, () -> unsynced.flood(Rounds.LENGTH)))
              .run();
      for (String server : List.of(OURS, SYNCED, UNSYNCED)) {
        report.rate(load, server, delay, rounds.median(server));
      }
      if (delay.equals(Report.JUDGED)) {
        report.against(
            load + " ÷ synced Apache Kafka", rounds.median(OURS), rounds.median(SYNCED), 2);
      }
    }
  }
}
