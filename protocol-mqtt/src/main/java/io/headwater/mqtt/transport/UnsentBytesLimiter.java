package io.headwater.mqtt.transport;

import io.headwater.core.text.Sizes;
import io.headwater.mqtt.session.OverflowLog;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.SocketChannel;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;

/**
 * Bounds what has been written to clients that do not read it. Past the bound, the client with the
 * most is disconnected. Reading from such a client goes on, since some senders never read.
 */
public final class UnsentBytesLimiter {
  private static final long BASE_BYTES = 16L * Sizes.MB;

  private final long maxBytes;
  private final Set<Meter> congested = new HashSet<>();
  private final OverflowLog full =
      new OverflowLog("An MQTT client that does not read was disconnected");
  private long totalBytes;

  public UnsentBytesLimiter(int maxPacketBytes) {
    this.maxBytes = BASE_BYTES + maxPacketBytes;
  }

  /** A handler for the head of a connection's pipeline. */
  public ChannelDuplexHandler meter(SocketChannel channel, Runnable disconnect) {
    return new Meter(channel, disconnect);
  }

  private final class Meter extends ChannelDuplexHandler {
    private final SocketChannel channel;
    private final Runnable disconnect;
    private long bytes;

    Meter(SocketChannel channel, Runnable disconnect) {
      this.channel = channel;
      this.disconnect = disconnect;
    }

    @Override
    public void flush(ChannelHandlerContext context) {
      context.flush();
      measure();
      if (totalBytes > maxBytes) {
        Collections.max(congested, Comparator.comparingLong(meter -> meter.bytes)).drop();
      }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      measure();
      context.fireChannelWritabilityChanged();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      set(0);
      context.fireChannelInactive();
    }

    private void measure() {
      if (bytes > 0 || !channel.isWritable()) {
        set(channel.isOutputShutdown() ? 0 : channel.bytesBeforeWritable());
      }
    }

    private void set(long next) {
      totalBytes += next - bytes;
      bytes = next;
      if (next > 0) {
        congested.add(this);
      } else {
        congested.remove(this);
      }
    }

    private void drop() {
      full.report();
      set(0);
      // This frees the memory at once, while the gate may still wait for the disk.
      channel.shutdownOutput().addListener(done -> disconnect.run());
    }
  }
}
