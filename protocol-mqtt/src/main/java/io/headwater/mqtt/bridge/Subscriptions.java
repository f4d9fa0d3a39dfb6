package io.headwater.mqtt.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The filters that the session on the broker may have. MQTT cannot list them, so they are noted in
 * the queue's side state before they are asked for: one entry for each broker and client id.
 */
final class Subscriptions {
  private static final String NAMESPACE = "bridge-filters";
  private static final char GRANTED = '+';
  private static final char ASKED = '?';

  private final Ingest ingest;
  private final Sender sender;
  private final String key;
  private final List<Filter> wanted;

  /** Whether the broker has ever granted each filter. */
  private final Map<Filter, Boolean> known = new LinkedHashMap<>();

  Subscriptions(Ingest ingest, Sender sender, BridgeSettings settings) {
    this.ingest = ingest;
    this.sender = sender;
    this.key = settings.broker() + "/" + settings.clientId();
    this.wanted = settings.filters();
  }

  /** Reads what earlier runs noted. Blocks. */
  Subscriptions load() throws IOException {
    SideState.readEach(
        NAMESPACE,
        ingest.state(NAMESPACE),
        (broker, text) -> {
          if (broker.equals(key)) {
            new String(text, UTF_8)
                .lines()
                .forEach(
                    line -> known.put(new Filter(line.substring(1)), line.charAt(0) == GRANTED));
          }
        });
    return this;
  }

  /** Succeeds when every filter of the config is noted on disk. */
  CompletableFuture<Long> noteWanted() {
    wanted.forEach(filter -> known.putIfAbsent(filter, false));
    return save();
  }

  /** The filters that earlier configs had. */
  List<Filter> unwanted() {
    return known.keySet().stream().filter(filter -> !wanted.contains(filter)).toList();
  }

  /** The filters of the config that no connection has been granted yet. */
  List<Filter> fresh() {
    return wanted.stream().filter(filter -> !known.getOrDefault(filter, false)).toList();
  }

  boolean hadSession() {
    return known.containsValue(true);
  }

  /** If this save is lost, the next start only repeats some work. */
  void update(List<Filter> granted, List<Filter> removed) {
    Map<Filter, Boolean> before = Map.copyOf(known);
    granted.forEach(filter -> known.put(filter, true));
    removed.forEach(known::remove);
    if (!known.equals(before)) {
      save().exceptionally(lost -> RecordQueue.NO_SEQUENCE);
    }
  }

  private CompletableFuture<Long> save() {
    StringBuilder text = new StringBuilder();
    known.forEach(
        (filter, granted) ->
            text.append(granted ? GRANTED : ASKED).append(filter.text()).append('\n'));
    Intake intake = ingest.begin(sender);
    intake.setState(NAMESPACE, key, text.toString().getBytes(UTF_8));
    return intake.commit();
  }
}
