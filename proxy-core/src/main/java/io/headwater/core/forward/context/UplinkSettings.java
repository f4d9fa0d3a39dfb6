package io.headwater.core.forward.context;

/**
 * What a destination's uplink costs.
 *
 * @param metered whether bytes count for more than delay
 * @param monthlyBytes the budget for a month; 0 for none
 */
public record UplinkSettings(boolean metered, long monthlyBytes) {
  public static final UplinkSettings FAST = new UplinkSettings(false, 0);
}
