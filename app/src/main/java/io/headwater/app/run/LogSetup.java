package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;

/** Sends logs to standard output. Logback finds it as a service, ahead of HiveMQ's logback.xml. */
public final class LogSetup extends ContextAwareBase implements Configurator {
  /** Logback makes the one instance. */
  public LogSetup() {}

  @Override
  public ExecutionStatus configure(LoggerContext loggers) {
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(loggers);
    encoder.setCharset(UTF_8);
    encoder.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %logger{0}: %msg%n");
    encoder.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(loggers);
    console.setEncoder(encoder);
    console.start();
    loggers.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
    RecentLogs recent = new RecentLogs();
    recent.setContext(loggers);
    recent.start();
    loggers.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(recent);
    loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.WARN);
    loggers.getLogger("io.headwater").setLevel(Level.INFO);
    // These report each odd packet, in the sender's words; our listeners say what matters.
    loggers.getLogger("com.hivemq").setLevel(Level.OFF);
    loggers.getLogger("org.apache.kafka").setLevel(Level.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }
}
