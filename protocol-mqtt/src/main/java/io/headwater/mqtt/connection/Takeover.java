package io.headwater.mqtt.connection;

import io.headwater.mqtt.session.LoopTasks;
import io.netty.channel.Channel;
import java.util.concurrent.TimeUnit;

/**
 * Ends a connection whose client id has connected again, but not at once: a device that sends,
 * closes and reconnects may have left QoS 0 messages in its old socket.
 */
final class Takeover {
  private static final long QUIET_MILLIS = 20;
  private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Channel channel;
  private final ReadRegulator valve;
  private final Runnable end;
  private final long startedNanos = System.nanoTime();

  Takeover(Channel channel, ReadRegulator valve, Runnable end) {
    this.channel = channel;
    this.valve = valve;
    this.end = end;
  }

  void endWhenQuiet() {
    long readsBefore = valve.reads();
    LoopTasks.after(
        channel,
        QUIET_MILLIS,
        () -> {
          boolean quiet = valve.reads() == readsBefore && !valve.isPaused();
          if (quiet || System.nanoTime() - startedNanos > MAX_NANOS) {
            end.run();
          } else {
            endWhenQuiet();
          }
        });
  }
}
