package io.headwater.app.cli.store;

import io.headwater.app.api.DeadLetterApi;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that pick dead letters. All that are given must match. */
final class DeadLetterOptions {
  @Option(names = "--id", paramLabel = "ID", description = "The one with this id.")
  @Nullable String id;

  @Option(
      names = "--table",
      paramLabel = "PATTERN",
      description = "Its table; * stands for any text, and '' for none.")
  @Nullable String table;

  @Option(names = "--source", paramLabel = "PATTERN", description = "Its topic or path.")
  @Nullable String source;

  @Option(names = "--device", paramLabel = "PATTERN", description = "Its device.")
  @Nullable String device;

  @Option(names = "--reason", paramLabel = "TEXT", description = "A part of its reason.")
  @Nullable String reason;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = InstantConverter.class,
      description =
          "Received from then on: 2026-03-04 (UTC), 2026-03-04T07:15:00Z, or an age such as 30m,"
              + " 12h or 7d.")
  @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = InstantConverter.class,
      description = "Received before then.")
  @Nullable Instant until;

  boolean isEmpty() {
    return Stream.of(id, table, source, device, reason, since, until).allMatch(Objects::isNull);
  }

  DeadLetterApi.Filter toRequest() {
    String from = Objects.toString(since, null);
    String to = Objects.toString(until, null);
    return new DeadLetterApi.Filter(id, table, source, device, reason, from, to);
  }

  /** Reads a date, a time with its zone, or an age. */
  static final class InstantConverter implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      try {
        if (text.matches("\\d+[smhd]")) {
          return Instant.now().minus(Duration.parse((text.endsWith("d") ? "P" : "PT") + text));
        }
        return text.contains(":")
            ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
            : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
      } catch (DateTimeParseException e) {
        throw new TypeConversionException(
            "write 2026-03-04, 2026-03-04T07:15:00Z with its zone, or an age such as 12h");
      }
    }
  }
}
