package io.headwater.core.watch;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Origin;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceSummary.Note;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that were heard from, and what was left out of their messages. Thread-safe.
 *
 * <p>A name starts on the recent list, and moves to the established one when it is heard again a
 * while later. Each list forgets its longest silent device, so made-up names push out only recent
 * ones.
 */
public final class DeviceRegistry {
  private static final int MAX_RECENT = 4096;
  private static final int MAX_ESTABLISHED = 8192;
  private static final int MAX_NAME_CHARS = 128;
  private static final int MAX_NOTE_CHARS = 300;
  private static final int MAX_EARLIER_REFUSALS = 3;
  private static final int MAX_EARLIER_NOTE_CHARS = 120;
  private static final int MAX_ROUTES = 1024;
  private static final int MAX_ROUTES_OF_DEVICE = 4;
  private static final long ESTABLISHED_AFTER_MICROS = TimeUnit.SECONDS.toMicros(5);

  /** One takeover of a client id is a reconnect. A second this soon means two devices. */
  private static final long CLASH_WITHIN_MICROS = TimeUnit.MINUTES.toMicros(2);

  private static final long SKEW_EVERY_MICROS = TimeUnit.SECONDS.toMicros(10);

  private final Supplier<Receipt> clock;
  private final Map<String, Entry> recent = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<String, Entry> established = new LinkedHashMap<>(16, 0.75f, true);

  /** The counts of all devices, the forgotten ones too. */
  private final OmissionCounts omissions = new OmissionCounts(MAX_ROUTES);

  private static final class Entry {
    final long firstSeenMicros;
    final OmissionCounts omissions = new OmissionCounts(MAX_ROUTES_OF_DEVICE);
    @Nullable Rhythm rhythm;
    Protocol protocol;
    Receipt lastSeen;
    long accepted;
    long refused;
    long deadLetters;
    @Nullable TableName lastTable;
    @Nullable Note lastRefusal;
    List<Note> earlierRefusals = List.of();
    @Nullable Note clash;
    @Nullable Receipt lastTakeover;
    @Nullable Receipt skewSampled;
    @Nullable Duration clockSkew;
    @Nullable Instant lastDelivered;

    Entry(Protocol protocol, Receipt seen) {
      this.firstSeenMicros = seen.monotonicMicros();
      this.protocol = protocol;
      this.lastSeen = seen;
    }

    void beat(Receipt receipt) {
      if (rhythm == null) {
        rhythm = new Rhythm(receipt.monotonicMicros());
      }
      rhythm.heard(receipt.monotonicMicros());
    }

    /** Keeps earlier causes too: senders may share an address, and one must not hide the rest. */
    void noteRefusal(Note note) {
      Note last = lastRefusal;
      if (last != null && !last.text().equals(note.text())) {
        Set<String> causes = new HashSet<>(Set.of(brief(note).text()));
        earlierRefusals =
            Stream.concat(Stream.of(brief(last)), earlierRefusals.stream())
                .filter(earlier -> causes.add(earlier.text()))
                .limit(MAX_EARLIER_REFUSALS)
                .toList();
      }
      lastRefusal = note;
    }

    private static Note brief(Note note) {
      return new Note(note.time(), Text.shorten(note.text(), MAX_EARLIER_NOTE_CHARS));
    }

    DeviceSummary snapshot(String name) {
      return new DeviceSummary(
          name,
          protocol,
          lastSeen.wallTime(),
          accepted,
          refused,
          deadLetters,
          omissions.copy(),
          lastTable,
          lastRefusal,
          earlierRefusals,
          clash,
          clockSkew,
          lastDelivered);
    }
  }

  public DeviceRegistry(Supplier<Receipt> clock) {
    this.clock = clock;
  }

  /** Takes note of an intake's changes, once they are durable. */
  public synchronized void stored(List<Change> changes) {
    for (Change change : changes) {
      if (change instanceof Change.Enqueue enqueue) {
        Envelope envelope = enqueue.group().envelope();
        Entry entry = heard(envelope.sender(), envelope.receipt());
        entry.accepted += enqueue.group().count();
        entry.lastTable = enqueue.table();
        entry.beat(envelope.receipt());
      } else if (change instanceof Change.AddDeadLetter keep) {
        Envelope envelope = keep.letter().envelope();
        Entry entry = heard(envelope.sender(), envelope.receipt());
        entry.accepted++;
        entry.deadLetters++;
        entry.noteRefusal(note(envelope.receipt(), keep.letter().reason()));
      }
    }
  }

  /**
   * Notes that a sender was turned away. Intakes do this for their own verdicts, and protocols for
   * all that they refuse themselves: a login, a packet past a limit, a failed commit.
   */
  public synchronized void refused(Sender sender, String reason) {
    Receipt now = clock.get();
    Entry entry = heard(sender, now);
    entry.refused++;
    entry.noteRefusal(note(now, reason));
  }

  /**
   * Notes the refusal of an unauthenticated sender, under the client that it claims to be. The
   * sender's address goes into the note, since the claim may be false.
   *
   * @param claimedClient a name from the list of clients, or empty
   */
  public void refused(Sender sender, String claimedClient, String reason) {
    refused(
        sender.signedInAs(claimedClient),
        claimedClient.isEmpty() ? reason : reason + " (from " + sender.address() + ")");
  }

  /** Counts an omission from an acknowledged message, and marks its device as heard. */
  public synchronized void omitted(Origin origin, Receipt receipt, Omission kind, long count) {
    omissions.add(origin.route(), kind, count);
    heard(origin.sender(), receipt).omissions.add(origin.route(), kind, count);
  }

  /** Counts fields that forwarding dropped. An unlisted device is not added to the list. */
  synchronized void droppedFields(Origin origin, long fields) {
    omissions.add(origin.route(), Omission.DROPPED_FIELDS, fields);
    Entry entry = known(origin.sender());
    if (entry != null) {
      entry.omissions.add(origin.route(), Omission.DROPPED_FIELDS, fields);
    }
  }

  /** The omissions since the start, for all devices together. */
  public synchronized OmissionCounts omissions() {
    return omissions.copy();
  }

  /** Notes that a new MQTT connection took the client id of one that was still open. */
  public synchronized void tookOver(Sender sender, String oldAddress, String newAddress) {
    Receipt now = clock.get();
    Entry entry = heard(sender, now);
    Receipt before = entry.lastTakeover;
    if (before != null && now.monotonicMicros() - before.monotonicMicros() < CLASH_WITHIN_MICROS) {
      String advice = " keep taking this client id from each other; give each its own";
      entry.clash = note(now, oldAddress + " and " + newAddress + advice);
    }
    entry.lastTakeover = now;
  }

  /** Notes a destination's deliveries and dead letters. Unlisted devices are not added. */
  synchronized void settled(Set<Sender> delivered, List<DeadLetter> letters) {
    Receipt now = clock.get();
    Instant time = now.wallTime();
    for (Sender sender : delivered) {
      Entry entry = known(sender);
      if (entry != null) {
        entry.lastDelivered = time;
      }
    }
    for (DeadLetter letter : letters) {
      Entry entry = known(letter.envelope().sender());
      if (entry != null) {
        entry.deadLetters++;
        entry.noteRefusal(note(now, letter.reason()));
      }
    }
  }

  /** Whether to read this record's time: true for one of a device's records every few seconds. */
  synchronized boolean claimSkewSample(Sender sender, Receipt receipt) {
    Entry entry = known(sender);
    if (entry == null) {
      return false;
    }
    Receipt last = entry.skewSampled;
    if (last != null
        && Math.abs(receipt.monotonicMicros() - last.monotonicMicros()) < SKEW_EVERY_MICROS) {
      return false;
    }
    entry.skewSampled = receipt;
    return true;
  }

  synchronized void skewed(Sender sender, @Nullable Duration skew) {
    Entry entry = known(sender);
    if (entry != null && skew != null) {
      entry.clockSkew = skew;
    }
  }

  /** The name under which a device is listed: a very long one is cut. */
  public static String listedAs(String device) {
    return Text.shorten(device, MAX_NAME_CHARS);
  }

  /** The devices that have stopped sending, and are still missed. */
  public synchronized List<Silence> silences() {
    long now = clock.get().monotonicMicros();
    List<Silence> found = new ArrayList<>();
    established.forEach(
        (name, entry) -> {
          long quiet = now - entry.lastSeen.monotonicMicros();
          Rhythm rhythm = entry.rhythm;
          if (rhythm != null && rhythm.isBrokenBy(quiet) && !rhythm.isRetiredBy(quiet)) {
            found.add(new Silence(name, Duration.of(quiet, ChronoUnit.MICROS), rhythm.usualGap()));
          }
        });
    return found;
  }

  /** All listed devices, sorted by name. */
  public List<DeviceSummary> all() {
    List<DeviceSummary> all = new ArrayList<>();
    synchronized (this) {
      established.forEach((name, entry) -> all.add(entry.snapshot(name)));
      recent.forEach((name, entry) -> all.add(entry.snapshot(name)));
    }
    all.sort(Comparator.comparing(DeviceSummary::name));
    return all;
  }

  private @Nullable Entry known(Sender sender) {
    String name = listedAs(sender.device());
    Entry entry = established.get(name);
    return entry == null ? recent.get(name) : entry;
  }

  private Entry heard(Sender sender, Receipt now) {
    String name = listedAs(sender.device());
    Entry entry = established.get(name);
    if (entry == null) {
      entry = recent.computeIfAbsent(name, unused -> new Entry(sender.protocol(), now));
      if (now.monotonicMicros() - entry.firstSeenMicros >= ESTABLISHED_AFTER_MICROS) {
        recent.remove(name);
        established.put(name, entry);
      }
      forgetLongestSilent(recent, MAX_RECENT);
      forgetLongestSilent(established, MAX_ESTABLISHED);
    }
    entry.protocol = sender.protocol();
    entry.lastSeen = now;
    return entry;
  }

  private static void forgetLongestSilent(Map<String, Entry> entries, int max) {
    if (entries.size() > max) {
      entries.remove(entries.keySet().iterator().next());
    }
  }

  private static Note note(Receipt when, String text) {
    return new Note(when.wallTime(), Text.shorten(text, MAX_NOTE_CHARS));
  }
}
