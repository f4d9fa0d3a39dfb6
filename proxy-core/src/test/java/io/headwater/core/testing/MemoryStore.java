package io.headwater.core.testing;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a {@link MemoryQueue} has committed, which outlives a reopening. Thread-safe. */
final class MemoryStore {
  private final List<String> destinations;
  private final Map<String, Table> tablesByName = new TreeMap<>();
  private final NavigableMap<Long, FiledDeadLetter> letters = new TreeMap<>();
  private final Map<String, Map<String, byte[]>> state = new HashMap<>();
  private long lastLetter;

  /** What takes back the commit in progress, last step first. */
  private final Deque<Runnable> undo = new ArrayDeque<>();

  private final Set<Table> touched = new HashSet<>();

  private static final class Table {
    final @Nullable TableName name;
    final NavigableMap<Long, QueuedRecord> records = new TreeMap<>();
    final Map<String, MemoryAccount> accounts = new HashMap<>();
    final Map<Routing, SequenceRange> spans = new HashMap<>();
    long lastSequence;

    Table(@Nullable TableName name) {
      this.name = name;
    }

    MemoryAccount account(String destination) {
      return accounts.getOrDefault(destination, MemoryAccount.EMPTY);
    }
  }

  MemoryStore(List<String> destinations) {
    this.destinations = List.copyOf(destinations);
  }

  String keyOf(String destination) {
    require(destinations.contains(destination), "no destination named " + destination);
    return Integer.toString(destinations.indexOf(destination));
  }

  /**
   * Applies all the changes, and returns the sequence of the first record that they queue.
   *
   * @throws IllegalArgumentException if one is invalid; then none is applied
   */
  synchronized long commit(List<Change> changes) {
    try {
      long first = RecordQueue.NO_SEQUENCE;
      for (Change change : changes) {
        if (change instanceof Change.Enqueue enqueue) {
          long sequence = enqueue(enqueue);
          first = first == RecordQueue.NO_SEQUENCE ? sequence : first;
        } else {
          apply(change);
        }
      }
      for (Table table : touched) {
        table.accounts.replaceAll((destination, account) -> account.catchUp(table.lastSequence));
      }
      return first;
    } catch (IllegalArgumentException invalid) {
      undo.forEach(Runnable::run);
      throw invalid;
    } finally {
      undo.clear();
      touched.clear();
    }
  }

  synchronized List<QueuedRecord> read(TableName table, long from, int maxRecords, long maxBytes) {
    return page(
        find(table).records.tailMap(from).values(), maxRecords, maxBytes, MemoryStore::bytes);
  }

  synchronized List<FiledDeadLetter> deadLetters(long afterNumber, int maxLetters, long maxBytes) {
    return page(
        letters.tailMap(afterNumber, false).values(),
        maxLetters,
        maxBytes,
        filed -> filed.letter().bytes());
  }

  synchronized long lastDeadLetter() {
    return lastLetter;
  }

  synchronized Map<String, byte[]> state(String namespace) {
    return new HashMap<>(state.getOrDefault(namespace, Map.of()));
  }

  synchronized List<TableProgress> progress(String destination) {
    return tablesByName.values().stream().map(table -> progress(destination, table.name)).toList();
  }

  synchronized TableProgress progress(String destination, @Nullable TableName name) {
    keyOf(destination);
    Table table = find(name);
    return table.account(destination).progress(name, table.lastSequence);
  }

  synchronized List<TableName> tables() {
    return tablesByName.values().stream()
        .map(table -> table.name)
        .filter(Objects::nonNull)
        .toList();
  }

  /** For each routing in a table, a range with all of its records that wait. */
  synchronized Map<Routing, SequenceRange> spans(TableName table) {
    return Map.copyOf(find(table).spans);
  }

  synchronized long backlogBytes() {
    long bytes = 0;
    for (Table table : tablesByName.values()) {
      for (QueuedRecord record : table.records.tailMap(floor(table)).values()) {
        bytes +=
            destinations.stream().anyMatch(one -> waits(one, table, record)) ? bytes(record) : 0;
      }
    }
    return bytes;
  }

  synchronized long letterBytes() {
    return letters.values().stream().mapToLong(filed -> filed.letter().bytes()).sum();
  }

  synchronized void trim() {
    tablesByName.values().forEach(table -> table.records.headMap(floor(table)).clear());
  }

  private long enqueue(Change.Enqueue enqueue) {
    Table table = touch(enqueue.table());
    RecordGroup group = enqueue.group();
    Routing routing = group.envelope().routing();
    long first = table.lastSequence + 1;
    undo.push(
        () -> {
          table.records.tailMap(first).clear();
          table.lastSequence = first - 1;
        });
    ByteReader payloads = new ByteReader(group.payloads());
    for (int i = 0; i < group.count(); i++) {
      long sequence = ++table.lastSequence;
      table.records.put(
          sequence,
          new QueuedRecord(sequence, group.firstId().plus(i), group.envelope(), payloads.sized()));
    }
    SequenceRange span = table.spans.get(routing);
    boolean goesOn = span != null && hasWaiting(table, routing, span);
    set(table.spans, routing, new SequenceRange(goesOn ? span.first() : first, table.lastSequence));
    targets(routing)
        .forEach(one -> update(one, table.name, account -> account.accept(group.count())));
    return first;
  }

  private void apply(Change change) {
    if (change instanceof Change.AddDeadLetter keep) {
      String destination = targets(keep.letter().envelope().routing()).get(0);
      update(destination, keep.letter().table(), account -> account.accept(1));
      file(destination, keep.letter());
    } else if (change instanceof Change.Drop drop) {
      for (String destination : targets(drop.routing())) {
        update(
            destination,
            drop.table(),
            account ->
                account.accept(drop.records()).discard(DiscardReason.QUEUE_FULL, drop.records()));
      }
    } else if (change instanceof Change.SetState entry) {
      set(
          state.computeIfAbsent(entry.namespace(), unused -> new HashMap<>()),
          entry.key(),
          entry.value());
    } else if (change instanceof Change.Deliver deliver) {
      deliver(deliver);
    } else if (change instanceof Change.Discard discard) {
      long own =
          pass(
              discard.destination(),
              discard.table(),
              discard.range(),
              Set.of(),
              discard.others(),
              true);
      update(
          discard.destination(),
          discard.table(),
          account -> account.discard(discard.reason(), own));
    } else if (change instanceof Change.Withdraw withdraw) {
      long own =
          pass(
              withdraw.destination(),
              withdraw.table(),
              withdraw.range(),
              Set.of(),
              withdraw.others(),
              true);
      update(withdraw.destination(), withdraw.table(), account -> account.accept(-own));
    } else if (change instanceof Change.ReplayDeadLetter release) {
      remove(release.filed(), account -> account.accept(-1));
    } else if (change instanceof Change.PurgeDeadLetter purge) {
      remove(purge.filed(), account -> account.discard(DiscardReason.PURGED, 1));
    } else {
      throw new IllegalArgumentException("unknown change " + change.getClass());
    }
  }

  private void deliver(Change.Deliver deliver) {
    String destination = deliver.destination();
    MemoryAccount before = find(deliver.table()).account(destination);
    List<DeadLetter> rejected =
        deliver.rejected().stream()
            .filter(letter -> !before.hasPassed(letter.sequence(), letter.envelope()))
            .toList();
    rejected.forEach(letter -> file(destination, letter));
    boolean mayBeOvertaken = deliver.range().size() == 1 || !deliver.routes().isEmpty();
    long own =
        pass(
            destination,
            deliver.table(),
            deliver.range(),
            deliver.routes(),
            deliver.others(),
            mayBeOvertaken);
    update(destination, deliver.table(), account -> account.deliver(own - rejected.size()));
  }

  /**
   * Moves a destination past a range, and returns how many of its records it waited for there.
   *
   * @param mayBeOvertaken whether a record may have gone ahead since the caller counted the others
   */
  private long pass(
      String destination,
      TableName name,
      SequenceRange range,
      Set<String> routes,
      long claimedOthers,
      boolean mayBeOvertaken) {
    Table table = find(name);
    require(
        range.last() <= table.lastSequence, name + " has no record " + range.last() + " to settle");
    long own =
        table.records.subMap(range.first(), range.last() + 1).values().stream()
            .filter(
                record -> routes.isEmpty() || routes.contains(record.envelope().routing().route()))
            .filter(record -> waits(destination, table, record))
            .count();
    MemoryAccount before = table.account(destination);
    boolean mayBeStale =
        before.settled().contains(range.first())
            || before.settled().nextPresent(range.first()) <= range.last()
            || (mayBeOvertaken
                && before.ahead().values().stream().anyMatch(last -> last >= range.first()));
    require(
        mayBeStale
            || claimedOthers == Change.Discard.UNKNOWN
            || claimedOthers == range.size() - own,
        range + " of " + name + " has " + (range.size() - own) + " others, not " + claimedOthers);
    update(destination, name, account -> account.pass(range, routes));
    return own;
  }

  private void file(String destination, DeadLetter letter) {
    long number = ++lastLetter;
    undo.push(() -> lastLetter--);
    set(letters, number, new FiledDeadLetter(number, destination, letter));
    update(destination, letter.table(), account -> account.reject(1));
  }

  private void remove(FiledDeadLetter filed, UnaryOperator<MemoryAccount> fate) {
    require(letters.containsKey(filed.number()), "there is no dead letter " + filed.number());
    set(letters, filed.number(), null);
    update(filed.destination(), filed.letter().table(), account -> fate.apply(account.reject(-1)));
  }

  private void update(
      String destination, @Nullable TableName name, UnaryOperator<MemoryAccount> change) {
    keyOf(destination);
    Table table = touch(name);
    set(table.accounts, destination, change.apply(table.account(destination)));
  }

  private Table touch(@Nullable TableName name) {
    Table table = find(name);
    if (touched.add(table)) {
      set(tablesByName, Objects.toString(name, ""), table);
      destinations.forEach(one -> table.accounts.putIfAbsent(one, MemoryAccount.EMPTY));
    }
    return table;
  }

  private Table find(@Nullable TableName name) {
    Table table = tablesByName.get(Objects.toString(name, ""));
    return table == null ? new Table(name) : table;
  }

  /** Sets an entry, or removes it if the value is null, in a way that can be taken back. */
  private <K, V> void set(Map<K, V> map, K key, @Nullable V value) {
    V before = map.get(key);
    undo.push(() -> map.compute(key, (same, after) -> before));
    map.compute(key, (same, old) -> value);
  }

  private List<String> targets(Routing routing) {
    List<String> targets = destinations.stream().filter(one -> routing.isFor(keyOf(one))).toList();
    require(!targets.isEmpty(), "a record is for no destination: " + routing.destinations());
    return targets;
  }

  private boolean waits(String destination, Table table, QueuedRecord record) {
    return record.envelope().routing().isFor(keyOf(destination))
        && !table.account(destination).hasPassed(record.sequence(), record.envelope());
  }

  private boolean hasWaiting(Table table, Routing routing, SequenceRange span) {
    for (QueuedRecord record :
        table.records.subMap(span.first(), true, span.last(), true).descendingMap().values()) {
      if (record.envelope().routing().equals(routing)
          && destinations.stream().anyMatch(one -> waits(one, table, record))) {
        return true;
      }
    }
    return false;
  }

  /** The slowest destination's cursor. */
  private static long floor(Table table) {
    return table.accounts.values().stream()
        .mapToLong(account -> account.settled().nextMissing(1))
        .min()
        .orElse(1);
  }

  private static long bytes(QueuedRecord record) {
    return record.payload().length + record.envelope().bytes();
  }

  private static <T> List<T> page(
      Collection<T> items, int maxItems, long maxBytes, ToLongFunction<T> size) {
    List<T> page = new ArrayList<>();
    long bytes = 0;
    for (T item : items) {
      bytes += size.applyAsLong(item);
      if (!page.isEmpty() && (page.size() >= maxItems || bytes > maxBytes)) {
        break;
      }
      page.add(item);
    }
    return page;
  }

  private static void require(boolean isValid, String otherwise) {
    if (!isValid) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
