package io.headwater.app.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.headwater.core.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps the newest lines of the log for the admin API, and some earlier warnings and errors. A
 * failure is logged once, when it begins, so other lines must not push it out.
 */
public final class RecentLogs extends AppenderBase<ILoggingEvent> {
  private static final int MAX_LINES = 300;
  private static final int MAX_EARLIER_LINES = 100;

  /** A library may put its values into the message, so only the start tells its kind. */
  private static final int KIND_CHARS = 20;

  // Guarded by the class.
  private static final Deque<Kept> NEWEST = new ArrayDeque<>();
  private static final List<Kept> EARLIER = new ArrayList<>();

  /** Lines of one kind come from one statement in the code. */
  private record Kept(LogLine line, boolean isFailure, String kind) {}

  RecentLogs() {}

  /** The kept lines, oldest first. */
  public static synchronized List<LogLine> lines() {
    return Stream.concat(EARLIER.stream(), NEWEST.stream()).map(Kept::line).toList();
  }

  @Override
  protected void append(ILoggingEvent event) {
    String kind =
        event.getLoggerName() + Text.shorten(String.valueOf(event.getMessage()), KIND_CHARS);
    keep(new Kept(LogLine.of(event), event.getLevel().isGreaterOrEqual(Level.WARN), kind));
  }

  private static synchronized void keep(Kept line) {
    NEWEST.add(line);
    if (NEWEST.size() > MAX_LINES) {
      Kept oldest = NEWEST.remove();
      if (oldest.isFailure()) {
        keepEarlier(oldest);
      }
    }
  }

  /** A repeat replaces its line. Past the bound, the commonest kind loses its oldest line. */
  private static void keepEarlier(Kept failure) {
    EARLIER.removeIf(old -> old.line().message().equals(failure.line().message()));
    EARLIER.add(failure);
    if (EARLIER.size() > MAX_EARLIER_LINES) {
      Multiset<String> kinds = HashMultiset.create();
      EARLIER.forEach(old -> kinds.add(old.kind()));
      EARLIER.remove(
          Collections.max(EARLIER, Comparator.comparing(old -> kinds.count(old.kind()))));
    }
  }
}
