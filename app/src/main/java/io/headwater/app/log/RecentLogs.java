package io.headwater.app.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Queues;
import java.util.List;
import java.util.Queue;

/** Keeps the newest lines of the log, for the admin API. */
public final class RecentLogs extends AppenderBase<ILoggingEvent> {
  private static final int MAX_LINES = 300;
  private static final Queue<LogLine> LINES =
      Queues.synchronizedQueue(EvictingQueue.create(MAX_LINES));

  RecentLogs() {}

  /** The kept lines, oldest first. */
  public static List<LogLine> lines() {
    return List.copyOf(LINES);
  }

  @Override
  protected void append(ILoggingEvent event) {
    LINES.add(LogLine.of(event));
  }
}
