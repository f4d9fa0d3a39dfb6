package io.headwater.core.route;

/**
 * How a route's text payloads are written.
 *
 * @param decimalMark {@code .} or {@code ,} for CSV; empty if the route does not say
 */
public record TextRules(String decimalMark) {
  public static final TextRules NONE = new TextRules("");
}
