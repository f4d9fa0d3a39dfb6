package io.headwater.system.speed;

import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** One Apache Kafka node, with its quick start's settings and its start script's JVM options. */
final class ApacheKafka implements AutoCloseable {
  static final String SYNCED = "synced";
  static final String UNSYNCED = "unsynced";

  /** One for each of its I/O threads, since a partition syncs one batch at a time. */
  private static final int PARTITIONS = 8;

  final int port = GatewayProcess.freePort();
  final Program program;
  private final Admin admin;

  ApacheKafka(Path scratch, Map<String, String> environment) throws Exception {
    Path directory = Files.createTempDirectory(scratch, "kafka-");
    Files.writeString(
        directory.resolve("server.properties"),
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:%2$d
        log.dirs=logs
        """
            .formatted(port, GatewayProcess.freePort()));
    String format = "kafka.tools.StorageTool format -c server.properties -t " + Uuid.randomUuid();
    java(directory, Map.of(), format).finish().ok();
    program = java(directory, environment, "kafka.Kafka server.properties");
    program.awaitPort(port);
    admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + port));
    admin
        .createTopics(
            List.of(
                new NewTopic(SYNCED, PARTITIONS, (short) 1).configs(Map.of("flush.messages", "1")),
                new NewTopic(UNSYNCED, PARTITIONS, (short) 1)))
        .all()
        .get();
  }

  /** The records in both topics. */
  long stored() throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      ends.put(new TopicPartition(SYNCED, partition), OffsetSpec.latest());
      ends.put(new TopicPartition(UNSYNCED, partition), OffsetSpec.latest());
    }
    return admin.listOffsets(ends).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  @Override
  public void close() {
    admin.close();
    program.close();
  }

  /** The benchmark's Maven profile puts Kafka on this class path. */
  private static Program java(Path directory, Map<String, String> environment, String arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments.split(" ")));
    return new Program(directory, environment, "", command);
  }
}
