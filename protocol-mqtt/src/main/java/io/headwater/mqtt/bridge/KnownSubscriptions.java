package io.headwater.mqtt.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The filters that the session on the broker may have. MQTT cannot list them, so they are noted in
 * the queue's side state before they are asked for: one entry for each broker and client id.
 *
 * <p>A broker may send a message once for each filter that it matches, and the copies look just
 * like a reading that repeats. With subscription identifiers, the {@link CopyDetector} tells them
 * apart. Without, filters that overlap are joined into one wider subscription, and what only that
 * one matches is left out.
 */
final class KnownSubscriptions {
  private static final String NAMESPACE = "bridge-filters";
  private static final char GRANTED = '+';
  private static final char ASKED = '?';
  private static final char JOINED = '*';

  private final Ingest ingest;
  private final Sender sender;
  private final String key;
  private final List<SubscriptionFilter> wanted;
  private final List<SubscriptionFilter> toAsk;

  /** Each filter's mark: granted, asked for or joined. */
  private final Map<SubscriptionFilter, Character> known = new LinkedHashMap<>();

  /** The marks as they were at the start, since a backlog outlasts its subscription. */
  private Map<SubscriptionFilter, Character> atStart = Map.of();

  KnownSubscriptions(Ingest ingest, BridgeSettings settings, List<SubscriptionFilter> wanted) {
    this.ingest = ingest;
    this.sender = settings.sender();
    this.key = settings.broker() + "/" + settings.clientId();
    this.wanted = wanted;
    this.toAsk = SubscriptionFilter.joinOverlapping(wanted);
  }

  /** Reads what earlier runs noted. Blocks. */
  KnownSubscriptions load() throws IOException {
    SideState.readEach(NAMESPACE, ingest.state(NAMESPACE), this::readEntry);
    return this;
  }

  private void readEntry(String broker, byte[] text) {
    if (broker.equals(key)) {
      for (String line : new String(text, UTF_8).lines().toList()) {
        known.put(new SubscriptionFilter(line.substring(1)), line.charAt(0));
      }
    }
  }

  /** Succeeds when every filter of the config is noted on disk. */
  CompletableFuture<Long> saveWanted() {
    wanted.forEach(
        filter -> known.merge(filter, ASKED, (mark, asked) -> mark == GRANTED ? mark : asked));
    toAsk.stream().filter(this::isJoined).forEach(filter -> known.put(filter, JOINED));
    atStart = Map.copyOf(known);
    return save();
  }

  List<SubscriptionFilter> wanted() {
    return wanted;
  }

  /** The filters to subscribe to. They overlap only if the broker has subscription identifiers. */
  List<SubscriptionFilter> toAsk(boolean hasIds) {
    return toAsk.stream()
        .flatMap(one -> hasIds && isDivisible(one) ? partsOf(one).stream() : Stream.of(one))
        .toList();
  }

  /** The filters that get a subscription identifier, where the broker has those. */
  List<SubscriptionFilter> overlapping() {
    return toAsk.stream().filter(this::isDivisible).flatMap(one -> partsOf(one).stream()).toList();
  }

  /** Whether a joined filter may be split. Not if shared: copies would reach other gateways. */
  private boolean isDivisible(SubscriptionFilter asked) {
    return isJoined(asked) && !asked.isShared();
  }

  /** Whether a filter stands for several of the config's filters. */
  boolean isJoined(SubscriptionFilter asked) {
    return !wanted.contains(asked);
  }

  /** The filters of the config that a subscription stands for. */
  List<SubscriptionFilter> partsOf(SubscriptionFilter asked) {
    return wanted.stream().filter(part -> asked.equals(asked.joinedWith(part))).toList();
  }

  /** Whether a topic came only because filters were joined, and no config ever asked for it. */
  boolean isSurplus(String topic) {
    List<Character> marks =
        atStart.keySet().stream().filter(one -> one.matches(topic)).map(atStart::get).toList();
    return !marks.isEmpty() && marks.stream().allMatch(mark -> mark == JOINED);
  }

  /** The filters that only earlier configs had. */
  List<SubscriptionFilter> outdated() {
    List<SubscriptionFilter> outdated = new ArrayList<>(known.keySet());
    outdated.removeAll(wanted);
    outdated.removeAll(toAsk);
    return outdated;
  }

  /** The outdated filters, and either a joined filter or its parts, whichever is not in use. */
  List<SubscriptionFilter> unwanted(List<SubscriptionFilter> granted) {
    List<SubscriptionFilter> unwanted = outdated();
    for (SubscriptionFilter one : toAsk) {
      if (isJoined(one) && granted.contains(one)) {
        unwanted.addAll(partsOf(one));
      } else if (isJoined(one) && granted.containsAll(partsOf(one))) {
        unwanted.add(one);
      }
    }
    return unwanted;
  }

  /** The filters of the config that no connection has been granted yet. */
  List<SubscriptionFilter> fresh() {
    return wanted.stream().filter(filter -> known.getOrDefault(filter, ASKED) != GRANTED).toList();
  }

  boolean hadSession() {
    return known.containsValue(GRANTED);
  }

  /** Saves granted and removed filters. If the save is lost, the next start repeats some work. */
  void update(List<SubscriptionFilter> granted, List<SubscriptionFilter> removed) {
    Map<SubscriptionFilter, Character> before = Map.copyOf(known);
    granted.forEach(filter -> partsOf(filter).forEach(part -> known.put(part, GRANTED)));
    removed.forEach(known::remove);
    if (!known.equals(before)) {
      save().exceptionally(lost -> RecordQueue.NO_SEQUENCE);
    }
  }

  private CompletableFuture<Long> save() {
    StringBuilder text = new StringBuilder();
    known.forEach((filter, mark) -> text.append(mark).append(filter.text()).append('\n'));
    Intake intake = ingest.begin(sender);
    intake.setState(NAMESPACE, key, text.toString().getBytes(UTF_8));
    return intake.commit();
  }
}
