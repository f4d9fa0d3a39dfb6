package io.headwater.mqtt;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Tally;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;

/**
 * Fires wills that are still allowed: to subscribers, and into the queue unless the gateway was the
 * cause.
 */
final class Wills {
  private final Ingest ingest;
  private final HiveMq hiveMq;

  Wills(Ingest ingest, HiveMq hiveMq) {
    this.ingest = ingest;
    this.hiveMq = hiveMq;
  }

  void fire(Identity sender, Will will) {
    PUBLISH packet = will.toPublish();
    Message message = Messages.of(packet, sender.table());
    Intake intake = sender.begin(ingest);
    try {
      intake.requireAllowed(message);
    } catch (Refusal noLongerAllowed) {
      if (sender.principal().isValid()) {
        String reason = "its will was dropped: " + noLongerAllowed.reason();
        ingest.devices().refused(sender.sender(), reason);
      }
      return;
    }
    // Not after the commit: a retained "offline" could then replace the next connection's "online".
    hiveMq.relay(packet, sender);
    if (will.isRecord()) {
      store(intake, message);
    }
  }

  private void store(Intake intake, Message message) {
    if (intake.add(message) instanceof Verdict.Refused) {
      countLost();
      return;
    }
    Sockets.when(
        intake.commit(),
        failure -> {
          if (failure != null) {
            countLost();
          }
        });
  }

  private void countLost() {
    ingest.tally().add(Tally.Outcome.REFUSED_UNNOTICED, 1);
  }
}
