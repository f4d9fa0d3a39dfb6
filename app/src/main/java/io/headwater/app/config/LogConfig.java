package io.headwater.app.config;

/** How the gateway writes its log. */
public record LogConfig(Style format, Level level) {
  public static final LogConfig DEFAULT = new LogConfig(Style.TEXT, Level.INFO);

  public enum Style {
    TEXT,
    JSON
  }

  public enum Level {
    DEBUG,
    INFO,
    WARN,
    ERROR
  }
}
