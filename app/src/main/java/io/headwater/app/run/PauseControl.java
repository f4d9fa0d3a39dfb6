package io.headwater.app.run;

import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses and resumes forwarding. The store keeps each pause, so that it outlasts a restart. */
public record PauseControl(RecordQueue queue, List<RunningDestination> destinations) {
  private static final Logger LOG = LoggerFactory.getLogger(PauseControl.class);
  private static final String NAMESPACE = "paused";

  /** Applies the stored pauses. Call it before the forwarders start. Blocks. */
  void restore() throws IOException {
    Set<String> paused = queue.state(NAMESPACE).keySet();
    for (RunningDestination running : destinations) {
      String name = running.name();
      if (paused.contains(queue.destinationKey(name))) {
        running.forwarder().setPaused(true);
        LOG.warn("Forwarding is still paused, until `headwater resume`: destination={}", name);
      }
    }
  }

  /** Changes one destination, or all if none is named, and says what it did. Blocks. */
  public synchronized String set(@Nullable String destination, boolean paused) throws IOException {
    List<RunningDestination> chosen =
        destinations.stream()
            .filter(running -> destination == null || running.name().equals(destination))
            .toList();
    if (chosen.isEmpty()) {
      String unknown = "no destination is named " + Text.quote(String.valueOf(destination));
      throw new IOException(unknown + "; this gateway has " + names(destinations));
    }
    List<Change> changes = new ArrayList<>();
    for (RunningDestination running : chosen) {
      String name = running.name();
      if (running.forwarder().isPaused() != paused) {
        running.forwarder().setPaused(paused);
        LOG.warn("An operator {} forwarding: destination={}", paused ? "paused" : "resumed", name);
      }
      changes.add(
          new Change.SetState(NAMESPACE, queue.destinationKey(name), paused ? new byte[1] : null));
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

  private static String names(List<RunningDestination> some) {
    return some.stream().map(one -> one.name()).collect(Collectors.joining(", "));
  }
}
