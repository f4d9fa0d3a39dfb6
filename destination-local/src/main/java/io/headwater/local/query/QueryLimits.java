package io.headwater.local.query;

import io.headwater.core.text.Sizes;

/**
 * The bounds on one query. A result past its rows or bytes is cut; past the time, the query fails.
 *
 * @param maxBytes the result's text, plus what each value costs in memory
 */
public record QueryLimits(int maxRows, int maxBytes, int timeoutSeconds) {
  public static final QueryLimits DEFAULTS = new QueryLimits(100_000, 16 * Sizes.MB, 30);
}
