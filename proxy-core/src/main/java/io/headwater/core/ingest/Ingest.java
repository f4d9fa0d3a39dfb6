package io.headwater.core.ingest;

import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.format.FormatState;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.route.decode.SortedMessage;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.core.watch.UnstoredMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The entry to the queue that all protocols share. Thread-safe. A protocol adds what it reads to an
 * {@link Intake} as {@link Message}s, commits it, and turns the outcome into its wire codes.
 */
public final class Ingest {
  private final RecordQueue queue;
  private final Limits limits;
  private final UploadDetector uploads = new UploadDetector();
  private final WhenFull whenFull;
  private final ByteBudget budget;
  private final PayloadDecoder decoder;
  private final Map<PayloadFormat, FormatState> formatStates = new ConcurrentHashMap<>();
  private final RefusalCounts refusals = new RefusalCounts();
  private final MachineClock clock;
  private final UUID origin = UUID.randomUUID();
  private final AtomicLong nextId = new AtomicLong(1);
  private final DeviceRegistry devices;
  private final List<Consumer<List<Change>>> observers = new CopyOnWriteArrayList<>();
  private volatile Consumer<UnstoredMessage> unstoredObserver = message -> {};
  private volatile IngestPolicy policy;
  private volatile boolean taking = true;

  /** Blocks if a route's format has state to load, as Sparkplug has its births. */
  public Ingest(
      RecordQueue queue, Router router, Limits limits, WhenFull whenFull, MachineClock clock) {
    this.clock = clock;
    this.devices = new DeviceRegistry(clock::now);
    observers.add(devices::stored);
    this.queue = queue;
    this.policy = new IngestPolicy(router, TableGrant.ALL);
    this.limits = limits;
    this.whenFull = whenFull;
    this.budget = new ByteBudget(limits.bufferBytes(), limits.requestBytes());
    this.decoder = limits.decoder();
    applyConfig(policy);
  }

  /** Begins one atomic write: a request, a batch, or all that one read of a socket brought. */
  public Intake begin(Sender sender, Principal principal) {
    return new Intake(this, sender.signedInAs(principal.name()), principal, clock.now());
  }

  /** Begins an intake for an anonymous sender, or for the gateway itself. */
  public Intake begin(Sender sender) {
    return begin(sender, Principal.ANONYMOUS);
  }

  /** The sender, renamed to the device's id if a route finds one in this source. */
  public Sender senderOf(Sender sender, String source) {
    String device = router().route(source, "").device();
    return device.isEmpty() ? sender : sender.naming(device);
  }

  /** Does the part of {@link #applyConfig} that can fail: loads the formats' state. Blocks. */
  public synchronized void prepareFor(Router router) throws IOException {
    for (PayloadFormat format : router.formats()) {
      stateOf(format).load();
    }
  }

  /** Applies a policy to later intakes. Blocks, unless {@link #prepareFor} had its router. */
  public synchronized void applyConfig(IngestPolicy next) {
    try {
      prepareFor(next.router());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    policy = next;
  }

  /** Shows the observer each intake's changes once they are durable, on the writer's thread. */
  public void observe(Consumer<List<Change>> observer) {
    observers.add(observer);
  }

  /** Shows the observer what is refused or left out, on the thread that decides so. */
  public void observeUnstored(Consumer<UnstoredMessage> observer) {
    unstoredObserver = observer;
    devices.observeRefusals(
        (sender, reason) -> show(UnstoredMessage.Refused.unread(sender, clock.now(), reason)));
  }

  void show(UnstoredMessage message) {
    unstoredObserver.accept(message);
  }

  public DeviceRegistry devices() {
    return devices;
  }

  IngestPolicy policy() {
    return policy;
  }

  void stored(List<Change> changes) {
    observers.forEach(observer -> observer.accept(changes));
  }

  /** Reads the side state that intakes stored in a namespace. Blocks. */
  public Map<String, byte[]> state(String namespace) throws IOException {
    return queue.state(namespace);
  }

  /**
   * Commits a write that changes nothing. A write that failed may have reached the disk all the
   * same, and {@link #state} tells reliably whether it did only after a later commit has succeeded.
   *
   * @param self the listener, under whose name a failure of this commit is listed
   */
  public CompletableFuture<Long> commitProbe(Sender self, String namespace) {
    Intake probe = begin(self);
    probe.setState(namespace, "probe", null);
    return probe.commit();
  }

  /** Refuses every message from now on. Commits under way still finish. */
  public void stopTaking() {
    taking = false;
  }

  public boolean isTaking() {
    return taking;
  }

  public Limits limits() {
    return limits;
  }

  public ByteBudget budget() {
    return budget;
  }

  /** The counts of refusals, which protocols add to. {@link #devices} counts omissions. */
  public RefusalCounts refusals() {
    return refusals;
  }

  void requireTaking() throws Refusal {
    if (!taking) {
      throw new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway is shutting down");
    }
  }

  RecordId reserveIds(int count) {
    return new RecordId(origin, nextId.getAndAdd(count));
  }

  RecordQueue queue() {
    return queue;
  }

  /** Rises when a format learns something that may make dead letters readable. */
  public long formatRevision() {
    return formatStates.values().stream().mapToLong(FormatState::revision).sum();
  }

  /** The state that the format keeps between messages. */
  public FormatState stateOf(PayloadFormat format) {
    // Try get first, since computeIfAbsent may take a lock.
    FormatState state = formatStates.get(format);
    return state != null
        ? state
        : formatStates.computeIfAbsent(format, unused -> format.newState(queue));
  }

  /** Tells the formats of a message that was refused before it could be decoded. */
  void noteUnread(Envelope message) {
    formatStates.values().forEach(state -> state.onUnread(message));
  }

  public Router router() {
    return policy.router();
  }

  void markIfUpload(SortedMessage records) {
    uploads.mark(records, router());
  }

  PayloadDecoder decoder() {
    return decoder;
  }

  WhenFull whenFull() {
    return whenFull;
  }
}
