package io.headwater.mqtt.connection;

import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.pubcomp.PUBCOMP;
import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.hivemq.HiveMqChannels;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.PublishMapper;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.LoopTasks;
import io.headwater.mqtt.session.MqttSession;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stores one connection's messages, and answers them in the order in which they came. Several
 * batches may be in commits at once. After a refusal it takes nothing more, so that no later
 * message gets ahead of one that the client will send again.
 */
final class PublishHandler {
  private static final long BATCH_BYTES = Sizes.MB;

  private final BrokerContext broker;
  private final Ingest ingest;
  private final MqttSession session;
  private final ClientIdentity identity;
  private final ChannelHandlerContext context;
  private final boolean version5;
  private final Runnable onProgress;
  private final Deque<PublishBatch> committed = new ArrayDeque<>(2);
  private @Nullable PublishBatch open;
  private long committedOwnBytes;
  private long committedIntakeBytes;
  private long decodingBytes;
  private @Nullable CloseReason refusal;
  private boolean ackWithheld;

  /** Set on the writer's thread, so that the next batch knows before the event loop is told. */
  private volatile @Nullable Refusal failedWithAcks;

  private @Nullable String lastTopic;
  private boolean lastTopicHasSubscribers;

  /** Takes messages for a session, and calls {@code onProgress} when it has room again. */
  PublishHandler(
      BrokerContext broker,
      MqttSession session,
      ChannelHandlerContext context,
      Runnable onProgress) {
    this.broker = broker;
    this.ingest = broker.ingest();
    this.session = session;
    this.identity = session.identity();
    this.context = context;
    this.version5 = HiveMqChannels.isVersion5(context.channel());
    this.onProgress = onProgress;
  }

  MqttSession session() {
    return session;
  }

  /** Why the connection must end once this handler is idle, or null. */
  @Nullable CloseReason refusal() {
    return refusal;
  }

  boolean hasRoom() {
    return decodingBytes == 0 && refusal == null && windowBytes() < ReadRegulator.WINDOW_BYTES;
  }

  boolean isIdle() {
    return decodingBytes == 0 && open == null && committed.isEmpty();
  }

  /** The memory held here, apart from what commits are charged for. */
  long heldBytes() {
    long openBytes = open == null ? 0 : open.ownBytes() + open.intake().bytes();
    return openBytes + committedOwnBytes + decodingBytes;
  }

  long windowBytes() {
    return heldBytes() + committedIntakeBytes;
  }

  void publish(PUBLISH packet) {
    Message message = PublishMapper.of(packet, identity.table());
    if (message.payload().length > ingest.limits().recordBytes()) {
      reportAndRefuse(packet, CloseReason.tooLarge(ingest.limits()));
    } else if (packet.getQoS() == QoS.EXACTLY_ONCE && session.isUnreleased(packet)) {
      openBatch().intake().addDuplicate(message);
      openBatch().addAck(packet);
    } else if (packet.getQoS() == QoS.EXACTLY_ONCE && !session.hasRoomForUnreleased()) {
      reportAndRefuse(packet, CloseReason.TOO_MANY_UNRELEASED);
    } else if (message.payload().length > Intake.EVENT_LOOP_BYTES) {
      decodeOnWorker(packet, message);
    } else {
      PublishBatch batch = openBatch();
      applyVerdict(batch, packet, batch.intake().add(message));
      if (batch.intake().bytes() > BATCH_BYTES) {
        commit();
      }
    }
  }

  /** Answers a PUBREL. Its message is durable already, so this waits for nothing. */
  @SuppressWarnings("FutureReturnValueIgnored") // A socket whose write fails also ends its input.
  void release(int packetId) {
    session.release(packetId);
    context.write(new PUBCOMP(packetId));
  }

  /** Commits the open batch, and says whether there was one. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the failure.
  boolean commit() {
    PublishBatch batch = open;
    if (batch == null) {
      return false;
    }
    open = null;
    lastTopic = null;
    Refusal earlier = failedWithAcks;
    CompletableFuture<Long> durable =
        earlier == null ? batch.intake().commit() : CompletableFuture.failedFuture(earlier);
    committed.add(batch);
    committedOwnBytes += batch.ownBytes();
    committedIntakeBytes += batch.intake().bytes();
    durable.whenComplete((sequence, failure) -> onCommitDone(batch, failure));
    return true;
  }

  private void onCommitDone(PublishBatch batch, @Nullable Throwable failure) {
    Refusal why = failure == null ? null : Refusal.from(failure);
    if (why != null && batch.owesAcks()) {
      failedWithAcks = why;
    }
    LoopTasks.later(
        context.channel().eventLoop(),
        () -> {
          batch.settle(why);
          answerSettled();
          onProgress.run();
        });
  }

  private void answerSettled() {
    while (!committed.isEmpty() && committed.element().isSettled()) {
      PublishBatch batch = committed.remove();
      committedOwnBytes -= batch.ownBytes();
      committedIntakeBytes -= batch.intake().bytes();
      Refusal failure = batch.failure();
      if (failure != null && batch.owesAcks() && !ackWithheld) {
        ackWithheld = true;
        refusal = CloseReason.of(failure);
      }
      boolean acknowledged = failure == null && !ackWithheld;
      if (acknowledged) {
        batch.acknowledge(context);
        context.flush();
      } else {
        batch.undo(ingest.refusals(), session);
      }
      batch.relay(broker.hiveMq(), identity, acknowledged);
    }
  }

  private PublishBatch openBatch() {
    if (open == null) {
      open = new PublishBatch(identity.begin(ingest));
    }
    return open;
  }

  private void decodeOnWorker(PUBLISH packet, Message message) {
    commit();
    PublishBatch batch = new PublishBatch(identity.begin(ingest));
    // The payload, and the intake's copy of it.
    decodingBytes = 2L * message.payload().length;
    CompletableFuture<Verdict> decoded =
        CompletableFuture.supplyAsync(() -> batch.intake().add(message), broker.workers());
    LoopTasks.whenDone(
        decoded,
        context.channel().eventLoop(),
        failure -> {
          decodingBytes = 0;
          open = batch;
          applyVerdict(
              batch,
              packet,
              failure == null ? decoded.join() : new Verdict.Refused(Refusal.from(failure)));
          commit();
          onProgress.run();
        });
  }

  private void applyVerdict(PublishBatch batch, PUBLISH packet, Verdict verdict) {
    boolean qos0 = packet.getQoS() == QoS.AT_MOST_ONCE;
    if (verdict instanceof Verdict.Refused refused) {
      if (!qos0 || !refused.why().kind().isRetriable()) {
        refuse(packet, CloseReason.of(refused.why()));
        return;
      }
      PublishBatch.countRefused(ingest.refusals(), true);
    } else if (qos0) {
      if (isStored(verdict)) {
        batch.addStoredQos0();
      }
    } else if (version5
        && verdict instanceof Verdict.DeadLettered kept
        && kept.why().kind() == Refusal.Kind.UNDECODABLE) {
      batch.addInvalidPayloadAck(packet, kept.why());
    } else {
      batch.addAck(packet);
      if (packet.getQoS() == QoS.EXACTLY_ONCE) {
        session.addUnreleased(packet);
        batch.addNewQos2Id(packet.getPacketIdentifier());
      }
    }
    if (packet.isRetain() || hasSubscribers(packet.getTopic())) {
      batch.addForSubscribers(packet);
    }
  }

  private static boolean isStored(Verdict verdict) {
    return verdict instanceof Verdict.DeadLettered
        || (verdict instanceof Verdict.Accepted accepted && accepted.records() > 0);
  }

  /** Most messages have no subscriber, and need not be held through the commit. */
  private boolean hasSubscribers(String topic) {
    if (!broker.sessions().hasSubscriptions()) {
      return false;
    }
    if (!topic.equals(lastTopic)) {
      lastTopic = topic;
      lastTopicHasSubscribers = broker.hiveMq().hasSubscribers(topic);
    }
    return lastTopicHasSubscribers;
  }

  /** Refuses a message that no intake has seen. */
  private void reportAndRefuse(PUBLISH packet, CloseReason why) {
    ingest.devices().refused(identity.sender(), String.valueOf(why.reason()));
    refuse(packet, why);
  }

  private void refuse(PUBLISH packet, CloseReason why) {
    PublishBatch.countRefused(ingest.refusals(), packet.getQoS() == QoS.AT_MOST_ONCE);
    if (refusal == null) {
      refusal = why;
    }
  }
}
