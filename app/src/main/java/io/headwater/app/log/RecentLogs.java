package io.headwater.app.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Keeps the newest lines of the log, for the admin API. */
public final class RecentLogs extends AppenderBase<ILoggingEvent> {
  private static final int MAX_LINES = 300;
  private static final Deque<LogLine> LINES = new ArrayDeque<>();

  RecentLogs() {}

  /** Oldest first. */
  public static List<LogLine> lines() {
    synchronized (LINES) {
      return List.copyOf(LINES);
    }
  }

  @Override
  protected void append(ILoggingEvent event) {
    LogLine line = LogLine.of(event);
    synchronized (LINES) {
      if (LINES.size() == MAX_LINES) {
        LINES.removeFirst();
      }
      LINES.addLast(line);
    }
  }
}
