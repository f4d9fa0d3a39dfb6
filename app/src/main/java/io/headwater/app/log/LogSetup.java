package io.headwater.app.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import io.headwater.app.config.LogConfig;
import io.headwater.app.json.Json;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends logs to standard output. Logback finds it as a service, ahead of HiveMQ's logback.xml. */
public final class LogSetup extends ContextAwareBase implements Configurator {
  private static volatile boolean asJson;

  /** Logback makes the one instance. */
  public LogSetup() {}

  @Override
  public ExecutionStatus configure(LoggerContext loggers) {
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setContext(loggers);
    encoder.setCharset(UTF_8);
    encoder.setLayout(new OneLine());
    encoder.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setEncoder(encoder);
    for (Appender<ILoggingEvent> appender : List.of(console, new RecentLogs())) {
      appender.setContext(loggers);
      appender.start();
      loggers.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    }
    CaughtErrors errors = new CaughtErrors();
    errors.start();
    loggers.addTurboFilter(errors);
    setLevel(loggers, Level.INFO);
    // These libraries log each odd packet, with senders' text. Our listeners log what matters.
    loggers.getLogger("com.hivemq").setLevel(Level.OFF);
    loggers.getLogger("org.apache.kafka").setLevel(Level.OFF);
    // Milo logs each retry, and whole requests. An OPC UA source logs its own changes of state.
    loggers.getLogger("org.eclipse.milo").setLevel(Level.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Sets the format and level of later events. The libraries never log below warnings. */
  public static void applyConfig(LogConfig config) {
    asJson = config.format() == LogConfig.Style.JSON;
    LoggerContext loggers = (LoggerContext) LoggerFactory.getILoggerFactory();
    setLevel(loggers, Level.toLevel(config.level().name()));
  }

  private static void setLevel(LoggerContext loggers, Level level) {
    Level ofLibraries = level.isGreaterOrEqual(Level.WARN) ? level : Level.WARN;
    loggers.getLogger("io.headwater").setLevel(level);
    loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(ofLibraries);
  }

  private static final class OneLine extends LayoutBase<ILoggingEvent> {
    @Override
    public String doLayout(ILoggingEvent event) {
      LogLine line = LogLine.of(event);
      return (asJson ? Json.MAPPER.valueToTree(line).toString() : line.toText()) + "\n";
    }
  }
}
