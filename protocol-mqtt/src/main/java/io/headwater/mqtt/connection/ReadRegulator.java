package io.headwater.mqtt.connection;

import io.headwater.core.limits.ByteBudget;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.PreAuthMemory;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.MqttFramer;
import io.headwater.mqtt.transport.TransportLayers;
import io.netty.channel.Channel;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Starts and stops the reading of one socket, and keeps its deadlines. The deadlines' clock stands
 * still while the socket is paused, since that delay is not the sender's.
 */
final class ReadRegulator {
  /** The bytes that one connection may have waiting and in commits, to leave room for others. */
  static final long WINDOW_BYTES = 4L * Sizes.MB;

  private static final int READ_BYTES = 64 * Sizes.KB;
  private static final int READS_PER_TURN = 8;
  private static final long QUIET_MILLIS = 20;

  /** Each open socket gets one more read after the budget is spent, so that read is small. */
  private static final int LAST_READ_BYTES = 512;

  /** Little of what follows a CONNECT is read before the sender has signed in. */
  private static final int PRE_AUTH_READ_BYTES = 2 * Sizes.KB;

  private final Channel channel;
  private final MqttFramer framer;
  private final TransportLayers layers;
  private final Limits limits;
  private final ByteBudget budget;
  private final ByteBudget.Account account;
  private final long openedAtNanos = System.nanoTime();

  /** The connection's account of memory before sign-in, or null once it has signed in. */
  private PreAuthMemory.@Nullable Account preAuth;

  private boolean overdrawing;
  private boolean paused;
  private long pausedAtNanos;
  private long pausedTotalNanos;
  private long missedPingUntilNanos = openedAtNanos;
  private long lastReadNanos = openedAtNanos;
  private long packetBegunAtNanos = lastReadNanos;
  private long unfinishedPacket;
  private long reads;
  private long keepAliveNanos;
  private boolean connected;

  ReadRegulator(
      BrokerContext broker,
      TransportLayers layers,
      MqttFramer framer,
      Runnable onEvicted,
      Runnable resume) {
    this.channel = layers.channel();
    this.layers = layers;
    this.preAuth = broker.preAuth().open(onEvicted);
    this.framer = framer;
    this.limits = broker.ingest().limits();
    this.budget = broker.ingest().budget();
    this.account = budget.open(resume);
    channel.config().setRecvByteBufAllocator(new ReadSizes().maxMessagesPerRead(READS_PER_TURN));
  }

  /** Moves the connection from the memory for sign-ins to the byte budget. */
  void onSignedIn() {
    if (preAuth != null) {
      preAuth.close();
      preAuth = null;
    }
  }

  void connected(int keepAliveSeconds) {
    connected = true;
    keepAliveNanos = TimeUnit.SECONDS.toNanos(keepAliveSeconds);
  }

  void onRead() {
    reads++;
    lastReadNanos = listeningNanos();
  }

  /**
   * Charges the budget, and says whether there is room to read on.
   *
   * @param heldBytes the connection's whole packets, apart from what commits are charged for
   * @param windowBytes the same, with what commits are charged for
   */
  boolean hold(long heldBytes, long windowBytes) {
    noteUnfinished();
    if (preAuth != null) {
      preAuth.hold(heldBytes + framer.heldBytes() + layers.handshakeBytes());
      return true;
    }
    // Take the larger: the sum shrinks with each TLS record, which would end a packet's overdraft.
    boolean allowed = account.hold(heldBytes + Math.max(framer.heldBytes(), layers.heldBytes()));
    boolean spent = budget.isSpent();
    overdrawing = allowed && spent;
    // An overdraft is for finishing a packet, not for adding to those that wait.
    return allowed && windowBytes < (spent ? 1 : WINDOW_BYTES);
  }

  void setPaused(boolean pause) {
    if (pause == paused) {
      return;
    }
    long nowNanos = System.nanoTime();
    if (pause) {
      pausedAtNanos = nowNanos;
    } else {
      if (isLongPause(nowNanos)) {
        missedPingUntilNanos = nowNanos + 2 * keepAliveNanos;
      }
      pausedTotalNanos += nowNanos - pausedAtNanos;
    }
    paused = pause;
    channel.config().setAutoRead(!pause);
  }

  /** Whether a ping may just have gone unanswered for so long that the client gave up. */
  boolean mayHaveMissedPing() {
    long nowNanos = System.nanoTime();
    return isLongPause(nowNanos) || nowNanos - missedPingUntilNanos < 0;
  }

  /** Runs a task once the socket has had nothing to read for a moment, or at the deadline. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing cancels the timer.
  void whenQuiet(long deadlineNanos, Runnable task) {
    long readsBefore = reads;
    Runnable check =
        () -> {
          if ((reads == readsBefore && !paused) || System.nanoTime() - deadlineNanos > 0) {
            task.run();
          } else {
            whenQuiet(deadlineNanos, task);
          }
        };
    channel.eventLoop().schedule(check, QUIET_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The close reason for a deadline that has passed, or null. */
  @Nullable CloseReason overdue() {
    long listening = listeningNanos();
    long requestNanos = limits.requestTimeout().toNanos();
    if (!connected && listening - openedAtNanos > limits.connectTimeout().toNanos()) {
      return notConnected();
    }
    if (unfinishedPacket != 0 && listening - packetBegunAtNanos > requestNanos) {
      return CloseReason.UNFINISHED_PACKET;
    }
    long allowed = keepAliveNanos * 3 / 2;
    if (allowed == 0 || listening - lastReadNanos <= allowed) {
      return null;
    }
    return unfinishedPacket == 0 ? CloseReason.SILENT : CloseReason.SILENT_IN_PACKET;
  }

  /** The close reason for a client that has closed its side. */
  CloseReason closedByClient() {
    String layer = layers.unfinishedLayer();
    if (layer != null) {
      return CloseReason.stalled("the sender closed the connection during " + layer);
    }
    return framer.unfinishedPacket() == 0 ? CloseReason.GONE : CloseReason.CLOSED_IN_PACKET;
  }

  void close() {
    onSignedIn();
    account.close();
  }

  /** The close reason for a late CONNECT. A silent probe of the port is no refusal. */
  private CloseReason notConnected() {
    if (!layers.hasReceived()) {
      return CloseReason.GONE;
    }
    String unfinished = Objects.requireNonNullElse(layers.unfinishedLayer(), "the CONNECT");
    return CloseReason.stalled(unfinished + " was not finished within limits.connect_timeout");
  }

  /** Half a TLS record between two packets has the same deadline as half a packet. */
  private void noteUnfinished() {
    long unfinished = framer.unfinishedPacket();
    if (unfinished == 0 && layers.heldBytes() > 0) {
      unfinished = -reads;
    }
    if (unfinishedPacket != unfinished) {
      unfinishedPacket = unfinished;
      packetBegunAtNanos = listeningNanos();
    }
  }

  private boolean isLongPause(long nowNanos) {
    return paused && keepAliveNanos > 0 && nowNanos - pausedAtNanos >= keepAliveNanos / 2;
  }

  private long listeningNanos() {
    return (paused ? pausedAtNanos : System.nanoTime()) - pausedTotalNanos;
  }

  private final class ReadSizes extends DefaultMaxMessagesRecvByteBufAllocator {
    @Override
    public ExtendedHandle newHandle() {
      return new MaxMessageHandle() {
        @Override
        public int guess() {
          if (preAuth != null) {
            return PRE_AUTH_READ_BYTES;
          }
          return overdrawing || !budget.isSpent() ? READ_BYTES : LAST_READ_BYTES;
        }
      };
    }
  }
}
