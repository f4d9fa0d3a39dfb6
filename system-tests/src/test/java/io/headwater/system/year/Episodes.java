package io.headwater.system.year;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.system.year.ContinuousDiskFiller.Takes;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;

/** What goes wrong at a site. An episode may leave a link down; the year then mends it. */
final class Episodes {
  enum Kind {
    OUTAGE,
    FULL_DISK,
    NO_INODES,
    BABBLE,
    INVENTED_TABLES,
    NEW_FIELD,
    DEAD_SECOND,
    RESTARTS,
    RESTARTS_ON_A_FULL_DISK;

    boolean restarts() {
      return this == RESTARTS || this == RESTARTS_ON_A_FULL_DISK;
    }
  }

  private static final int BULK_RECORD_BYTES = 2 * Sizes.KB;
  private static final int BULK_RECORDS = 128;
  private static final long BULK_BYTES = (long) BULK_RECORDS * BULK_RECORD_BYTES;

  private final Simulation simulation;
  private final SimulatedGateway gateway;
  private final SimulatedDevices senders;
  private final Random random;
  private final Duration longest;
  private final int inventedTables;
  private int fields;

  /** {@code longest} is the most time for one stage of an episode. */
  Episodes(Simulation simulation, Duration longest, int inventedTables) {
    this.simulation = simulation;
    this.gateway = simulation.gateway;
    this.senders = simulation.senders;
    this.random = simulation.random;
    this.longest = longest;
    this.inventedTables = inventedTables;
  }

  void play(Kind kind) throws IOException {
    if (kind != Kind.DEAD_SECOND && random.nextInt(3) == 0) {
      cut(gateway.second);
    }
    senders.burst("both/logger", 1 + random.nextInt(50), 100);
    switch (kind) {
      case OUTAGE -> outage(aWhile());
      case FULL_DISK -> fullDisk(EnumSet.of(Takes.BYTES), 0);
      case NO_INODES -> fullDisk(EnumSet.of(Takes.INODES), 0);
      case BABBLE -> babble();
      case INVENTED_TABLES -> inventedTables();
      case NEW_FIELD -> newField();
      case DEAD_SECOND -> deadSecond();
      case RESTARTS -> restarts();
      case RESTARTS_ON_A_FULL_DISK ->
          fullDisk(
              random.nextBoolean() ? EnumSet.of(Takes.BYTES) : EnumSet.allOf(Takes.class),
              2 + random.nextInt(5));
    }
  }

  /** It begins with a poll every eight seconds, each of which leaves the store time to flush. */
  void outage(Duration length) throws IOException {
    cut(gateway.main);
    for (int poll = 0; poll < 40; poll++) {
      senders.poll(1700);
      simulation.rest();
    }
    simulation.checkFiles();
    simulation.run(length);
  }

  /** The backlog is in files both old and new. The disk is still full when the links return. */
  private void fullDisk(Set<Takes> takes, int restarts) throws IOException {
    cut(gateway.second);
    senders.burst("both/logger", 1, 100);
    simulation.run(aWhile().dividedBy(4));
    cut(gateway.main);
    upload("site/logger", (2L + random.nextInt(10)) * Sizes.MB);
    boolean rests = random.nextBoolean();
    if (rests) {
      simulation.rest();
    }
    simulation.filler.start(takes);
    if (rests) {
      simulation.rest();
    }
    // With no rest, the last records are still in the store's log, and it has yet to see the disk.
    for (long sent = 0; senders.burst("site/logger", 8, BULK_RECORD_BYTES); sent++) {
      assertThat(sent)
          .as("bursts taken on a full disk")
          .isLessThan(SimulatedGateway.QUOTA_BYTES / Sizes.KB);
    }
    for (int restart = 0; restart < restarts; restart++) {
      simulation.restart();
      simulation.rest();
    }
    simulation.run(aWhile().dividedBy(4));
    gateway.main.link = MemoryCloud.Link.UP;
    gateway.second.link = MemoryCloud.Link.UP;
    simulation.drain();
    simulation.run(aWhile().dividedBy(4));
    simulation.filler.stop();
    simulation.awaitWritable();
  }

  private void babble() throws IOException {
    perhapsCutMain();
    boolean withNewIds = random.nextBoolean();
    for (int write = 1; senders.babble(withNewIds); write++) {
      assertThat(write).as("writes taken from a babbler").isLessThan(1000);
      if (write % 8 == 0) {
        gateway.pass(Duration.ofSeconds(1));
      }
    }
    senders.sendOneCutMessage();
    simulation.run(aWhile());
  }

  private void inventedTables() throws IOException {
    for (int table = 1; table <= inventedTables; table++) {
      if (table == inventedTables / 2) {
        perhapsCutMain();
      }
      senders.inventATable();
      if (table % 10 == 0) {
        simulation.run(Duration.ZERO);
      }
    }
    senders.installADevice();
    simulation.run(aWhile());
  }

  /** New firmware sends a field, and the table gets its column only later. */
  private void newField() throws IOException {
    String field = "field_" + ++fields;
    TableName table = senders.giveTheMeterAField(field);
    simulation.run(aWhile());
    perhapsCutMain();
    gateway.main.addColumn(table, field);
    simulation.run(aWhile());
  }

  private void deadSecond() throws IOException {
    cut(gateway.second);
    senders.burst("both/logger", 1, 100);
    upload("site/logger", SimulatedGateway.QUOTA_BYTES / 2);
    simulation.run(aWhile());
    simulation.drain();
    simulation.checkSpaceIsFreed();

    long dropped = gateway.counts(gateway.second).discarded();
    upload("both/logger", SimulatedGateway.QUOTA_BYTES * 3 / 2);
    assertThat(gateway.counts(gateway.second).discarded())
        .as("records dropped for a dead destination whose backlog outgrew the quota")
        .isGreaterThan(dropped);
    simulation.checkFiles();
    simulation.run(aWhile());
  }

  private void restarts() throws IOException {
    perhapsCutMain();
    for (int restart = 0; restart < 3; restart++) {
      simulation.run(aWhile().dividedBy(3));
      senders.routine();
      simulation.restart();
    }
  }

  private void upload(String source, long bytes) {
    for (long sent = 0; sent < bytes; sent += BULK_BYTES) {
      gateway.pass(Duration.ofSeconds(1));
      senders.burst(source, BULK_RECORDS, BULK_RECORD_BYTES);
    }
  }

  private void perhapsCutMain() {
    if (random.nextBoolean()) {
      cut(gateway.main);
    }
  }

  private void cut(MemoryCloud cloud) {
    cloud.link = random.nextBoolean() ? MemoryCloud.Link.REFUSING : MemoryCloud.Link.SILENT;
  }

  private Duration aWhile() {
    return longest.multipliedBy(1 + random.nextInt(100)).dividedBy(100);
  }
}
