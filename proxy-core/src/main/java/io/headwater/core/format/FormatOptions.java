package io.headwater.core.format;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a route's text payloads are written.
 *
 * @param decimalMark {@code .} or {@code ,}; empty if the route does not say
 * @param charset for text that declares none; null if the route does not say
 * @param skipLines the lines above a CSV's header; null if the route does not say
 * @param columns the names for a CSV that has no header; or none
 */
public record FormatOptions(
    String decimalMark,
    @Nullable Charset charset,
    @Nullable Integer skipLines,
    List<String> columns) {
  public static final FormatOptions NONE = new FormatOptions("", null, null, List.of());
}
