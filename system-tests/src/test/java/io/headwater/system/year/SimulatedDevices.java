package io.headwater.system.year;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The site's devices. One that is refused gives its message up. */
final class SimulatedDevices {
  static final int POLLED_TABLES = 20;

  private static final Sender POLLER = device("poller", 1);
  private static final Sender METER = device("meter", 2);
  private static final Sender LOGGER = device("logger", 3);
  private static final Sender PUMP = device("pump", 4);
  private static final int BABBLER_HOST = 66;
  private static final int INVENTOR_HOST = 67;

  /** Whether the uplink or the disk explains a refusal just now. */
  @FunctionalInterface
  interface RefusalExpected {
    boolean holds();
  }

  private final SimulatedGateway gateway;
  private final Audit audit;
  private final Random random;
  private final RefusalExpected refusalExpected;
  private String metersNewFields = "";
  private int nextNumber = 1;
  private int names;
  private long acknowledgedBytes;
  private long refused;

  SimulatedDevices(
      SimulatedGateway gateway, Audit audit, Random random, RefusalExpected refusalExpected) {
    this.gateway = gateway;
    this.audit = audit;
    this.random = random;
    this.refusalExpected = refusalExpected;
  }

  long acknowledgedBytes() {
    return acknowledgedBytes;
  }

  long refusedMessages() {
    return refused;
  }

  /** What comes in any period: a poll, a meter's reading, and now and then a logger's upload. */
  void routine() {
    poll(200);
    new Write(METER).add("site/meter", 60, metersNewFields).commit();
    if (random.nextInt(60) == 0) {
      burst("site/logger", 1 + random.nextInt(2000), 100);
    }
  }

  void poll(int bytes) {
    Write write = new Write(POLLER);
    for (int table = 0; table < POLLED_TABLES; table++) {
      write.add("site/polled_" + table, bytes, "");
    }
    write.commit();
  }

  /** Returns whether all of it was acknowledged. */
  boolean burst(String source, int records, int bytes) {
    Write write = new Write(LOGGER);
    for (int record = 0; record < records; record++) {
      write.add(source, bytes, "");
    }
    return write.commit();
  }

  /** Returns the table that needs a column for it. */
  TableName giveTheMeterAField(String field) {
    metersNewFields += ",\"" + field + "\":1";
    return tableOf("site/meter");
  }

  /** A device sends what cannot be decoded. Returns whether it was all acknowledged. */
  boolean babble(boolean withNewId) {
    Write write = new Write(device(withNewId ? "babbler-" + names++ : "babbler", BABBLER_HOST));
    write.isInnocent = false;
    // Ever smaller, so that no room is left even for a neighbour's short message.
    for (int bytes = 8192; bytes >= 16; bytes /= 2) {
      write.addCut("site/pump", bytes).addCut("site/pump", bytes);
    }
    write.commit();
    return !write.taken.isEmpty();
  }

  /** A sound device has one message cut short, ahead of many good ones. */
  void sendOneCutMessage() {
    Write write = new Write(PUMP).addCut("site/pump", 100);
    for (int record = 0; record < 47; record++) {
      write.add("site/pump", 100, "");
    }
    write.commit();
  }

  void inventATable() {
    int name = names++;
    Write write = new Write(device("inventor-" + name, INVENTOR_HOST));
    write.isInnocent = false;
    write.add("site/invented_" + name, 40, "").commit();
  }

  /** A sound device is installed, with a table of its own. */
  void installADevice() {
    int name = names++;
    new Write(device("new-" + name, 100 + name % 100)).add("site/new_" + name, 40, "").commit();
  }

  private static Sender device(String id, int host) {
    return new Sender(Protocol.MQTT, id).at("10.0.0." + host);
  }

  private static TableName tableOf(String source) {
    return new TableName("main.site." + source.substring(source.indexOf('/') + 1));
  }

  /** One intake. If it is for both destinations, all its messages have one source. */
  private final class Write {
    private record Taken(int number, String source, int bytes, boolean mustArrive) {}

    private final Sender sender;
    private final Intake intake;
    private final List<Taken> taken = new ArrayList<>();
    private boolean isInnocent = true;
    private boolean isWhole = true;

    Write(Sender sender) {
      this.sender = sender;
      this.intake = gateway.ingest().begin(sender);
    }

    Write add(String source, int bytes, String more) {
      return offer(source, RecordText.of(nextNumber, tableOf(source), bytes, more, random), true);
    }

    Write addCut(String source, int bytes) {
      String whole = RecordText.of(nextNumber, tableOf(source), bytes, "", random);
      return offer(source, whole.substring(0, whole.length() - 1), false);
    }

    /** Returns whether every message was acknowledged. */
    boolean commit() {
      CompletableFuture<Long> commit = intake.commit();
      long firstSequence;
      try {
        firstSequence = commit.join();
      } catch (CompletionException e) {
        refusedFor(Refusal.from(e));
        return false;
      }
      for (Taken message : taken) {
        audit.acknowledged(message.number(), message.mustArrive());
        acknowledgedBytes += message.bytes();
      }
      if (!taken.isEmpty() && taken.get(0).source().startsWith("both/")) {
        Taken first = taken.get(0);
        audit.alsoForSecond(tableOf(first.source()), firstSequence, first.number(), taken.size());
      }
      return isWhole;
    }

    private Write offer(String source, String text, boolean isSound) {
      Verdict verdict = intake.add(new Message(source, null, List.of(), text.getBytes(UTF_8)));
      if (verdict instanceof Verdict.Refused no) {
        refusedFor(no.why());
        return this;
      }
      if (verdict instanceof Verdict.DeadLettered kept && isSound && isInnocent) {
        throw new AssertionError(
            "the innocent sender %s gets a dead letter: %s"
                .formatted(sender.device(), kept.why().reason()));
      }
      taken.add(new Taken(nextNumber++, source, text.length(), isSound && isInnocent));
      return this;
    }

    private void refusedFor(Refusal why) {
      isWhole = false;
      refused++;
      if (isInnocent && !refusalExpected.holds()) {
        throw new AssertionError(
            "the innocent sender %s is refused: %s".formatted(sender.device(), why.reason()));
      }
    }
  }
}
