package io.headwater.app.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.headwater.core.model.FatalErrors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;

/** Finds the errors that the libraries' event loops catch, log and then carry on from. */
final class CaughtErrors extends TurboFilter {
  @Override
  public FilterReply decide(
      @Nullable Marker marker,
      Logger logger,
      Level level,
      @Nullable String format,
      Object @Nullable [] arguments,
      @Nullable Throwable thrown) {
    if (!level.isGreaterOrEqual(Level.WARN)
        || !(logger.getName().startsWith("io.netty.")
            || logger.getName().startsWith("io.vertx."))) {
      return FilterReply.NEUTRAL;
    }
    if (format == null && thrown == null) {
      // This is a level check. Say yes, so that the event comes here even if it is then hidden.
      return FilterReply.ACCEPT;
    }
    FatalErrors.check(thrown);
    return FilterReply.NEUTRAL;
  }
}
