package io.headwater.core.format.sparkplug;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.format.FormatState;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The births of the Sparkplug nodes and devices that are alive, also kept in the queue's side
 * state. Past {@link #MAX_BYTES}, the node that was heard from least recently is forgotten, and is
 * asked for a rebirth when it next sends. Thread-safe.
 *
 * <p>Each client and bridge has its own nodes, since two sites may use the same names.
 *
 * <p>A node may hand out its aliases anew with each birth. So a birth names the aliases of an
 * <em>earlier</em> message only if it follows our request within {@link #ANSWER_MICROS}, with no
 * death, new session or restart of the gateway between them, and changes no alias that we knew.
 */
public final class BirthRegistry extends BirthLookup {
  private static final String NAMESPACE = "sparkplug";
  private static final long MAX_BYTES = 16 * Sizes.MB;
  private static final int ENTRY_OVERHEAD_BYTES = 512;
  private static final long ASK_INTERVAL_MICROS = TimeUnit.SECONDS.toMicros(10);
  private static final long ANSWER_MICROS = TimeUnit.MINUTES.toMicros(5);
  private static final long NEVER = Long.MAX_VALUE;

  private final RecordQueue queue;
  private final Map<String, Node> nodes = new LinkedHashMap<>(16, 0.75f, true);

  /** The keys whose write failed. An outdated stored birth would misname metrics on a restart. */
  private final Set<Key> unsaved = ConcurrentHashMap.newKeySet();

  private final AtomicLong answers = new AtomicLong();
  private final Map<String, BiConsumer<String, byte[]>> bridges = new ConcurrentHashMap<>();
  private volatile BiConsumer<String, byte[]> ownBroker = (topic, payload) -> {};
  private long bytes;
  private boolean isLoaded;

  /** A node, as its client and command topic, and a device, which is empty for the node. */
  private record Key(String node, String device) {
    long bytes() {
      return ENTRY_OVERHEAD_BYTES + 2L * (node.length() + device.length());
    }
  }

  private static final class Node {
    final Map<String, Entry> entries = new HashMap<>();
    long session = NO_SESSION;
    @Nullable Receipt asked;
  }

  private static final class Entry {
    @Nullable Birth birth;
    boolean isCurrent;

    /** The earliest receipt of a message whose aliases the birth may name. */
    long trustedFromMicros = NEVER;

    long missingSinceMicros = NEVER;
  }

  BirthRegistry(RecordQueue queue) {
    this.queue = queue;
  }

  /** The registry among a gateway's format states. */
  public static BirthRegistry in(Function<PayloadFormat, FormatState> states) {
    return (BirthRegistry) states.apply(SparkplugFormat.SPARKPLUG);
  }

  /** Reads the births of the last run, the first time that it is called. */
  @Override
  public synchronized void load() throws IOException {
    if (!isLoaded) {
      SideState.readEach(NAMESPACE, queue.state(NAMESPACE), this::restore);
      isLoaded = true;
    }
  }

  /** Sets the publisher of commands (topic, payload) on our own broker. It must not block. */
  public void sendCommandsWith(BiConsumer<String, byte[]> publisher) {
    ownBroker = publisher;
  }

  /** Sets the publisher for a bridge's nodes. The bridge must run the result when it stops. */
  public Runnable sendCommandsWith(String bridge, BiConsumer<String, byte[]> publisher) {
    bridges.put(bridge, publisher);
    return () -> bridges.remove(bridge, publisher);
  }

  /** Notes a message that was never decoded. If it is a birth, the aliases we know are outdated. */
  @Override
  public void onUnread(Envelope message) {
    SparkplugTopic topic = SparkplugTopic.find(message.source());
    if (topic != null && topic.isBirth()) {
      onDeath(topic, message, NO_SESSION);
    }
  }

  /** Grows with each birth that makes earlier messages readable. */
  @Override
  public long revision() {
    return answers.get();
  }

  /** A read-only view for messages that were received earlier. It requests no rebirth. */
  @Override
  public BirthLookup forEarlierMessages() {
    return new BirthLookup() {
      @Override
      @Nullable Birth find(SparkplugTopic topic, Envelope message) {
        return trusted(topic, message);
      }
    };
  }

  @Override
  synchronized @Nullable Birth find(SparkplugTopic topic, Envelope message) {
    saveAgain();
    Entry entry = existing(keyOf(topic, message));
    return entry != null && entry.isCurrent ? entry.birth : null;
  }

  @Override
  synchronized void onBirth(SparkplugTopic topic, Envelope message, long session, Birth birth) {
    saveAgain();
    Key key = keyOf(topic, message);
    if (key.device().isEmpty()) {
      beginSession(key.node(), session);
    }
    Entry entry = entry(key);
    Birth earlier = entry.birth;
    long now = message.receipt().wallMicros();
    if (earlier != null && !birth.extendsBirth(earlier)) {
      entry.trustedFromMicros = now + 1;
    } else if (entry.missingSinceMicros != NEVER) {
      long from = Math.max(entry.missingSinceMicros, now - ANSWER_MICROS);
      boolean isSame = earlier != null && earlier.extendsBirth(birth);
      entry.trustedFromMicros = isSame ? Math.min(from, entry.trustedFromMicros) : from;
      answers.incrementAndGet();
    } else if (earlier == null || !earlier.extendsBirth(birth)) {
      entry.trustedFromMicros = now + 1;
    }
    bytes += birth.bytes() - (earlier == null ? 0 : earlier.bytes());
    entry.birth = birth;
    entry.isCurrent = true;
    entry.missingSinceMicros = NEVER;
    save(key);
    keepWithinBound(key.node());
  }

  @Override
  synchronized void onDeath(SparkplugTopic topic, Envelope message, long session) {
    Key key = keyOf(topic, message);
    Node node = nodes.get(key.node());
    if (node == null) {
      return;
    }
    if (!key.device().isEmpty()) {
      remove(key, node);
    } else if (!differ(node.session, session)) {
      // Sessions are compared, since an old session's will can follow the next session's birth.
      forget(key.node());
    }
  }

  @Override
  synchronized void onMissing(SparkplugTopic topic, Envelope message) {
    Receipt receipt = message.receipt();
    Key key = keyOf(topic, message);
    Entry entry = entry(key);
    entry.missingSinceMicros = Math.min(entry.missingSinceMicros, receipt.wallMicros());
    Node node = node(key.node());
    if (node.asked == null
        || receipt.monotonicMicros() - node.asked.monotonicMicros() >= ASK_INTERVAL_MICROS) {
      node.asked = receipt;
      // A client may have a bridge's name, but only a bridge has no address.
      Sender sender = message.sender();
      BiConsumer<String, byte[]> broker =
          sender.address().isEmpty() ? bridges.getOrDefault(sender.client(), ownBroker) : ownBroker;
      broker.accept(
          topic.commandTopic(), SparkplugDecoder.rebirthCommand(receipt.wallMicros() / 1000));
    }
    keepWithinBound(key.node());
  }

  private synchronized @Nullable Birth trusted(SparkplugTopic topic, Envelope message) {
    Entry entry = existing(keyOf(topic, message));
    return entry != null && message.receipt().wallMicros() >= entry.trustedFromMicros
        ? entry.birth
        : null;
  }

  /** After a node's birth, each of its devices must be born again too. */
  private void beginSession(String name, long session) {
    if (differ(node(name).session, session)) {
      forget(name);
    }
    Node node = node(name);
    node.session = session;
    node.entries.forEach(
        (device, entry) -> {
          if (entry.isCurrent && !device.isEmpty()) {
            entry.isCurrent = false;
            save(new Key(name, device));
          }
        });
  }

  private static boolean differ(long session, long other) {
    return session != other && session != NO_SESSION && other != NO_SESSION;
  }

  /** A birth that was stored with no client holds for any client, until its node dies. */
  private Key keyOf(SparkplugTopic topic, Envelope message) {
    String node = topic.commandTopic();
    return new Key(
        nodes.containsKey(node) ? node : message.sender().client() + '\n' + node, topic.device());
  }

  private Node node(String name) {
    return nodes.computeIfAbsent(name, unknown -> new Node());
  }

  private @Nullable Entry existing(Key key) {
    Node node = nodes.get(key.node());
    return node == null ? null : node.entries.get(key.device());
  }

  private Entry entry(Key key) {
    Map<String, Entry> entries = node(key.node()).entries;
    bytes += entries.containsKey(key.device()) ? 0 : key.bytes();
    return entries.computeIfAbsent(key.device(), unknown -> new Entry());
  }

  private void keepWithinBound(String latest) {
    while (bytes > MAX_BYTES) {
      forget(nodes.size() == 1 ? latest : nodes.keySet().iterator().next());
    }
  }

  private void forget(String name) {
    Node node = nodes.remove(name);
    if (node != null) {
      List.copyOf(node.entries.keySet()).forEach(device -> remove(new Key(name, device), node));
    }
  }

  private void remove(Key key, Node node) {
    Entry entry = node.entries.remove(key.device());
    if (entry != null) {
      bytes -= key.bytes() + (entry.birth == null ? 0 : entry.birth.bytes());
      if (node.entries.isEmpty()) {
        nodes.remove(key.node());
      }
      if (entry.isCurrent) {
        save(key);
      }
    }
  }

  /** Stores an entry. Writes keep their order, so it is durable before records that need it. */
  private void save(Key key) {
    Entry entry = existing(key);
    byte[] value = null;
    if (entry != null && entry.isCurrent && entry.birth != null) {
      ByteWriter out = new ByteWriter(256);
      entry.birth.writeTo(out);
      value = out.signed(node(key.node()).session).signed(entry.trustedFromMicros).toArray();
    }
    queue
        .write(List.of(new Change.SetState(NAMESPACE, key.node() + "/" + key.device(), value)))
        .exceptionally(
            failure -> {
              if (unsaved.size() < MAX_BYTES / key.bytes()) {
                unsaved.add(key);
              }
              return RecordQueue.NO_SEQUENCE;
            });
  }

  private void saveAgain() {
    // Retry one write for each message, so that a broken disk does not multiply the work.
    Iterator<Key> waiting = unsaved.iterator();
    if (waiting.hasNext()) {
      Key key = waiting.next();
      waiting.remove();
      save(key);
    }
  }

  private void restore(String stored, byte[] value) {
    int slash = stored.lastIndexOf('/');
    Key key = new Key(stored.substring(0, slash), stored.substring(slash + 1));
    ByteReader in = new ByteReader(value);
    Birth birth = Birth.read(in);
    if (birth != null) {
      long session = in.signed();
      long trustedFromMicros = in.signed();
      Entry entry = entry(key);
      entry.birth = birth;
      entry.isCurrent = true;
      node(key.node()).session = session;
      entry.trustedFromMicros = trustedFromMicros;
      bytes += birth.bytes();
    }
  }
}
