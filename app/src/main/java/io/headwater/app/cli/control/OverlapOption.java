package io.headwater.app.cli.control;

import io.headwater.core.config.ValueParsers;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** For how long a replaced secret or certificate stays good. */
final class OverlapOption {
  private static final Duration USUAL = Duration.ofDays(7);

  @Option(
      names = "--overlap",
      paramLabel = "DURATION",
      converter = Length.class,
      description = "How long the old one stays good, such as 12h; 0s ends it now. Default: 7d.")
  @Nullable Duration given;

  Duration length() {
    return Objects.requireNonNullElse(given, USUAL);
  }

  /** Reads a duration as the config does, up to a century. */
  static final class Length implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        Duration century = Duration.ofDays(36_500);
        return text.equals("0") ? Duration.ZERO : ValueParsers.duration(0, century).apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }
}
