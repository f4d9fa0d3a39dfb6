package io.headwater.app.config;

/** How the gateway writes its log. */
public record LogConfig(Style format, Level level) {
  public static final LogConfig DEFAULT = new LogConfig(Style.TEXT, Level.INFO);

  /** The form of a line. */
  public enum Style {
    TEXT,
    JSON
  }

  /** The least that is logged. */
  public enum Level {
    DEBUG,
    INFO,
    WARN,
    ERROR
  }
}
