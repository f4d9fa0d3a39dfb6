package io.headwater.mqtt;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Tally;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;

/** Fires wills: to subscribers always, and into the queue unless the gateway was the cause. */
final class Wills {
  private final Ingest ingest;
  private final HiveMq hiveMq;

  Wills(Ingest ingest, HiveMq hiveMq) {
    this.ingest = ingest;
    this.hiveMq = hiveMq;
  }

  void fire(String clientId, Will will) {
    PUBLISH message = will.toPublish();
    // Not after the commit: a retained "offline" could then replace the next connection's "online".
    hiveMq.relay(message, clientId);
    if (will.isRecord()) {
      store(clientId, message);
    }
  }

  private void store(String clientId, PUBLISH message) {
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, clientId));
    if (intake.add(Messages.of(message)) instanceof Verdict.Refused) {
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
