package io.headwater.app.run;

import io.headwater.core.derive.DerivedTableMonitor;
import io.headwater.core.derive.DerivedTables;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pauses and resumes forwarding and deriving. The store keeps each pause, so that it outlasts a
 * restart.
 */
public record PauseControl(
    RecordQueue queue, List<RunningDestination> destinations, DerivedTables derived) {
  private static final Logger LOG = LoggerFactory.getLogger(PauseControl.class);
  private static final String NAMESPACE = "paused";

  /** A destination or a derived table, with the key under which its pause is stored. */
  private record Target(String name, String key, boolean isPaused, Consumer<Boolean> setPaused) {}

  /** Applies the stored pauses. Call it before the forwarders start. Blocks. */
  void restore() throws IOException {
    Set<String> paused = queue.state(NAMESPACE).keySet();
    for (Target target : targets()) {
      if (paused.contains(target.key())) {
        target.setPaused().accept(true);
        LOG.warn(
            "Forwarding is still paused, until `headwater resume`: destination={}", target.name());
      }
    }
    forgetRemoved();
  }

  /** Forgets the pauses of removed derived tables, so that none returns paused. Blocks. */
  synchronized void forgetRemoved() {
    try {
      Set<String> gone = new HashSet<>(queue.state(NAMESPACE).keySet());
      gone.removeIf(key -> TableName.parse(key) == null);
      targets().forEach(target -> gone.remove(target.key()));
      queue.writeAndWait(
          gone.stream().<Change>map(key -> new Change.SetState(NAMESPACE, key, null)).toList());
    } catch (IOException | Refusal e) {
      LOG.debug("The pause of a removed table is forgotten at the next start", e);
    }
  }

  /** Changes one destination, or all if none is named, and says what it did. Blocks. */
  public synchronized String set(@Nullable String destination, boolean paused) throws IOException {
    List<Target> chosen =
        targets().stream()
            .filter(target -> destination == null || target.name().equals(destination))
            .toList();
    if (chosen.isEmpty()) {
      String unknown = "no destination is named " + Text.quote(String.valueOf(destination));
      throw new IOException(unknown + "; this gateway has " + names(targets()));
    }
    List<Change> changes = new ArrayList<>();
    for (Target target : chosen) {
      if (target.isPaused() != paused) {
        target.setPaused().accept(paused);
        LOG.warn(
            "An operator {} forwarding: destination={}",
            paused ? "paused" : "resumed",
            target.name());
      }
      changes.add(new Change.SetState(NAMESPACE, target.key(), paused ? new byte[1] : null));
    }
    String state = paused ? "paused. Records are still taken, and wait in the queue." : "on.";
    String outcome = "Forwarding to " + names(chosen) + " is " + state;
    try {
      queue.write(changes).join();
      return outcome;
    } catch (CompletionException e) {
      // A failing disk is when an operator most needs the backlog to move.
      return outcome + " A restart will undo this, because " + Refusal.from(e).reason() + ".";
    }
  }

  private List<Target> targets() {
    List<Target> all = new ArrayList<>();
    for (RunningDestination running : destinations) {
      Forwarder forwarder = running.forwarder();
      String key = queue.destinationKey(running.name());
      all.add(new Target(running.name(), key, forwarder.isPaused(), forwarder::setPaused));
    }
    for (DerivedTableMonitor monitor : derived.monitors()) {
      String name = monitor.table().name();
      all.add(new Target(name, name, monitor.isPaused(), monitor::setPaused));
    }
    return all;
  }

  private static String names(List<Target> some) {
    return some.stream().map(Target::name).collect(Collectors.joining(", "));
  }
}
