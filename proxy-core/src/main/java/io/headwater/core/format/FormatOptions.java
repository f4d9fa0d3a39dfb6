package io.headwater.core.format;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A route's settings for how its payloads are written.
 *
 * @param splitsTopLevel whether each element of a top-level array is a record
 * @param decimalMark {@code .} or {@code ,}; empty if the route does not say
 * @param charset for text that declares none; null if the route does not say
 * @param ofFormats what {@link PayloadFormat#readOptions} gave. A route that names no format may
 *     have the keys of several, since each sender's content type then chooses one.
 */
public record FormatOptions(
    boolean splitsTopLevel,
    String decimalMark,
    @Nullable Charset charset,
    List<OfFormat> ofFormats) {
  public static final FormatOptions NONE = new FormatOptions(true, "", null, List.of());

  /** The options that only one format has. */
  public interface OfFormat {
    /** The options' values, for the routes' fingerprint: a change retries the dead letters. */
    List<String> values();
  }

  /** One format's own options, if the route has any of that format's keys. */
  public <T extends OfFormat> Optional<T> find(Class<T> type) {
    return ofFormats.stream().filter(type::isInstance).map(type::cast).findFirst();
  }
}
