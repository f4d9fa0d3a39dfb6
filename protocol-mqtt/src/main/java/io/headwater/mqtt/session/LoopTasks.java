package io.headwater.mqtt.session;

import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.mqtt.message.ProtocolVersion;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Netty calls whose futures tell nothing new: a socket that fails also ends its input. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class LoopTasks {
  private LoopTasks() {}

  public static boolean isVersion5(Channel channel) {
    return version(channel) == ProtocolVersion.MQTTv5;
  }

  public static ProtocolVersion version(Channel channel) {
    return ClientConnectionContext.of(channel).getProtocolVersion();
  }

  public static void write(ChannelHandlerContext context, Object packet) {
    context.write(packet);
  }

  public static void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    context.write(packet, promise);
  }

  public static void endOutput(SocketChannel channel) {
    channel.shutdownOutput();
  }

  public static void send(ChannelHandlerContext context, Object message) {
    context.writeAndFlush(message);
  }

  public static void close(ChannelHandlerContext context) {
    context.close();
  }

  /** Runs a task on the event loop, from any thread. Once the broker has stopped it is dropped. */
  public static void later(Channel channel, Runnable task) {
    later(channel.eventLoop(), task);
  }

  public static void later(EventLoop loop, Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException e) {
      if (!loop.isShuttingDown()) {
        throw e;
      }
    }
  }

  /** Calls back with the failure, or with null. */
  public static void when(CompletableFuture<?> future, Consumer<@Nullable Throwable> callback) {
    future.whenComplete((result, failure) -> callback.accept(failure));
  }

  public static void after(Channel channel, long millis, Runnable task) {
    channel.eventLoop().schedule(task, millis, TimeUnit.MILLISECONDS);
  }
}
