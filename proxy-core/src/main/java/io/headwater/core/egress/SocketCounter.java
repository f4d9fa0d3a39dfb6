package io.headwater.core.egress;

import io.headwater.core.uplink.UplinkMeter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;

/** Reports a socket's bytes to a meter. Add it first in the pipeline, below TLS and a proxy. */
public class SocketCounter extends ChannelDuplexHandler {
  private final UplinkMeter meter;

  public SocketCounter(UplinkMeter meter) {
    this.meter = meter;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    meter.add(((ByteBuf) message).readableBytes());
    context.fireChannelRead(message);
  }

  /** Bytes that never reach the kernel are not counted. */
  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    int bytes = ((ByteBuf) message).readableBytes();
    context
        .write(message, promise.unvoid())
        .addListener(written -> meter.add(written.isSuccess() ? bytes : 0));
  }
}
