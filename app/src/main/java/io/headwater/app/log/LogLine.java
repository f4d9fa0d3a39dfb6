package io.headwater.app.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import io.headwater.core.text.Text;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** One event of the log. Its message has no line break or other control character. */
public record LogLine(String time, String level, String logger, String message) {
  private static final int MAX_MESSAGE_CHARS = 8000;
  private static final Pattern LINE_BREAK = Pattern.compile("\\R\\t*");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  static LogLine of(ILoggingEvent event) {
    String message = String.valueOf(event.getFormattedMessage());
    IThrowableProxy cause = event.getThrowableProxy();
    if (cause != null) {
      message +=
          ": " + LINE_BREAK.matcher(ThrowableProxyUtil.asString(cause).strip()).replaceAll(" | ");
    }
    String logger = event.getLoggerName();
    return new LogLine(
        TIME.format(event.getInstant()),
        event.getLevel().toString(),
        logger.substring(logger.lastIndexOf('.') + 1),
        Text.printable(Text.shorten(message, MAX_MESSAGE_CHARS)));
  }

  String toText() {
    return String.format("%s %-5s %s: %s", time, level, logger, message);
  }
}
