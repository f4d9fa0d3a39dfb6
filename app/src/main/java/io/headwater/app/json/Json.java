package io.headwater.app.json;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.headwater.core.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The JSON of the admin API and the CLI, where a record's components are named in snake case. */
public final class Json {
  public static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private Json() {}

  public static JsonNode tree(@Nullable Object value) {
    return value instanceof JsonNode json ? json : MAPPER.valueToTree(value);
  }

  /** A value as one line for a terminal, with even the control characters of JSON escaped. */
  public static String line(Object value) {
    return Text.printable(tree(value).toString());
  }

  /** Like {@link #line}, but indented over many lines. */
  public static String pretty(Object value) {
    return tree(value).toPrettyString().lines().map(Text::printable).collect(joining("\n"));
  }

  /** A constant as the API writes it. */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** A time as reports write it, in whole seconds. */
  public static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
