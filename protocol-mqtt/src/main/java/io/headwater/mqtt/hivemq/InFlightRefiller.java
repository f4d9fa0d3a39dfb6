package io.headwater.mqtt.hivemq;

import com.google.inject.Inject;
import com.hivemq.bootstrap.ClientConnection;
import com.hivemq.configuration.service.InternalConfigurations;
import com.hivemq.mqtt.message.MessageWithID;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.pubcomp.PUBCOMP;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import com.hivemq.mqtt.services.PublishPollService;
import com.hivemq.persistence.clientsession.SharedSubscriptionService;
import com.hivemq.persistence.connection.ConnectionPersistence;
import io.headwater.mqtt.session.LoopTasks;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps each subscriber's window of unacknowledged messages full, up to its Receive Maximum. HiveMQ
 * takes more from a subscriber's queue only when all that it has sent is acknowledged.
 */
final class InFlightRefiller {
  private final EventLoop loop;
  private final PublishPollService queues;
  private final ConnectionPersistence connections;
  private final SharedSubscriptionService groups;
  private final Set<String> groupsToRefill = new HashSet<>();

  @Inject
  InFlightRefiller(
      EventLoop loop,
      PublishPollService queues,
      ConnectionPersistence connections,
      SharedSubscriptionService groups) {
    this.loop = loop;
    this.queues = queues;
    this.connections = connections;
    this.groups = groups;
  }

  /** A handler for a connection's pipeline, between the gate and HiveMQ. */
  ChannelHandler handler() {
    return new Window();
  }

  /** Notes that the queue of a session or of a shared subscription has a new message. */
  void queued(String queueId, boolean shared) {
    if (!shared) {
      refillLater(queueId);
    } else if (groupsToRefill.add(queueId)) {
      LoopTasks.later(loop, () -> refillGroup(queueId));
    }
  }

  private void refillGroup(String group) {
    groupsToRefill.remove(group);
    // Idle members come first.
    queues.pollSharedPublishes(group);
    groups.getSharedSubscriber(group).forEach(member -> refillLater(member.getSubscriber()));
  }

  private void refillLater(String sessionId) {
    ClientConnection connection = connections.get(sessionId);
    if (connection != null && connection.inFlightMessageCount() > 0) {
      Window window = connection.getChannel().pipeline().get(Window.class);
      if (window != null) {
        window.refillLater(connection.getChannel());
      }
    }
  }

  private final class Window extends ChannelDuplexHandler {
    /** The ids of the messages that are written and wait for an ack. */
    private final Set<Integer> unacknowledged = new HashSet<>(0);

    private boolean refillIsDue;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The caller has the promise.
    public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
      if (packet instanceof PUBLISH message) {
        if (message.getQoS() != QoS.AT_MOST_ONCE) {
          unacknowledged.add(message.getPacketIdentifier());
        }
        refillLater(context.channel());
      }
      context.write(packet, promise);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object packet) {
      if (packet instanceof PUBACK
          || packet instanceof PUBCOMP
          || (packet instanceof PUBREC answer && answer.getReasonCode().isError())) {
        unacknowledged.remove(((MessageWithID) packet).getPacketIdentifier());
        refillLater(context.channel());
      }
      context.fireChannelRead(packet);
    }

    void refillLater(Channel channel) {
      if (!refillIsDue && !unacknowledged.isEmpty()) {
        refillIsDue = true;
        LoopTasks.later(loop, () -> refill(channel));
      }
    }

    private void refill(Channel channel) {
      refillIsDue = false;
      ClientConnection connection = ClientConnection.of(channel);
      int inFlight = connection.inFlightMessageCount();
      if (inFlight == 0) {
        // HiveMQ has refilled the window. It gives up a message that is too large without an ack.
        unacknowledged.clear();
        return;
      }
      int window =
          connection.getMaxInflightWindow(InternalConfigurations.MAX_INFLIGHT_WINDOW_SIZE_MESSAGES);
      // Messages that are taken and not yet written are outside the queues' bound: add none.
      boolean allWritten = inFlight <= unacknowledged.size() && channel.isWritable();
      if (inFlight < window
          && allWritten
          && connection.isInFlightMessagesSent()
          && !connection.getClientState().disconnectingOrDisconnected()) {
        // HiveMQ reads a shared subscription's queue only while this count is zero.
        AtomicInteger count = connection.getInFlightMessageCount();
        count.addAndGet(-inFlight);
        try {
          queues.pollMessages(connection.getClientId(), channel);
        } finally {
          count.addAndGet(inFlight);
        }
      }
    }
  }
}
