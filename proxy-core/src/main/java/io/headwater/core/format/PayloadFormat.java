package io.headwater.core.format;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.schema.Column;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One way to read payloads: the extension point for formats. An implementation is an enum with one
 * constant, whose name is the format's. It must be thread-safe, and cheap to load.
 */
public interface PayloadFormat extends Format {
  /** Finds all the records in a payload, within its limit, or refuses it whole. */
  PayloadRecords decode(Payload payload) throws Refusal;

  /** The media types, in lower case, that choose this format unless a route names another. */
  default List<String> mediaTypes() {
    return List.of();
  }

  /** Whether the payload can be text, so that a route may name its {@code charset}. */
  default boolean isText() {
    return true;
  }

  /** The keys of a route that are for this format alone. */
  default List<String> routeKeys() {
    return List.of();
  }

  /**
   * Reads the {@link #routeKeys} of a route that has any of them. Decoding gets the result from
   * {@link FormatOptions#find}.
   */
  default FormatOptions.@Nullable OfFormat readOptions(Section route) throws ConfigException {
    return null;
  }

  /**
   * Refuses a route that names a field which this format's rows cannot have.
   *
   * @param fieldsByKey the fields that {@code drop}, {@code pick}, {@code keep} and {@code rename}
   *     name
   * @param formats all the gateway's formats
   */
  default void checkFields(
      Section route, Map<String, List<String>> fieldsByKey, List<PayloadFormat> formats)
      throws ConfigException {}

  /** The columns that the format defines for its rows; none if the sender names the columns. */
  default List<Column> fixedColumns() {
    return List.of();
  }

  @Override
  default boolean hasFixedColumns() {
    return !fixedColumns().isEmpty();
  }

  /** Makes the format's state between messages, once for each running gateway. */
  default FormatState newState(RecordQueue queue) {
    return FormatState.NONE;
  }

  /** How much a sample with no content type looks like this format. Ingest never guesses. */
  default Resemblance resemblance(String source, byte[] sample) {
    return Resemblance.NONE;
  }

  /** Evidence for a sample's format, weakest first. {@code suggest} tries the strongest first. */
  enum Resemblance {
    NONE,
    /** The sample is text, and is tried in this format if it is not JSON. */
    PLAIN_TEXT,
    /** The format is the default one. */
    DEFAULT,
    /** The sample begins as this format does, so neither text nor the default is tried. */
    SYNTAX,
    /** The sample may use this format's vocabulary in a general syntax, as SenML does in JSON. */
    VOCABULARY,
    /** The source names the format, so no other is tried. */
    SOURCE,
    /** Source and sample both show the format, which holds even if the sample fails to decode. */
    CERTAIN;

    /** {@link #PLAIN_TEXT}, unless the sample begins as a JSON object or array does. */
    public static Resemblance ofText(String text) {
      return text.startsWith("{") || text.startsWith("[") ? NONE : PLAIN_TEXT;
    }
  }
}
