package io.headwater.mqtt.session;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.mqtt.hivemq.HiveMq;
import io.headwater.mqtt.packet.PublishMapper;

/**
 * Fires wills that are still allowed: to subscribers, and into the queue unless the gateway was the
 * cause.
 */
public final class WillPublisher {
  private final Ingest ingest;
  private final HiveMq hiveMq;

  public WillPublisher(Ingest ingest, HiveMq hiveMq) {
    this.ingest = ingest;
    this.hiveMq = hiveMq;
  }

  void fire(ClientIdentity sender, LastWill will) {
    PUBLISH packet = will.toPublish();
    Message message = PublishMapper.of(packet, sender.table());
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
    LoopTasks.when(
        intake.commit(),
        failure -> {
          if (failure != null) {
            countLost();
          }
        });
  }

  private void countLost() {
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED_UNNOTICED, 1);
  }
}
