package io.headwater.mqtt.session;

import io.headwater.core.text.Sizes;

/**
 * The bounds on what the broker keeps in memory for its clients. Each is a size under {@code
 * limits} in the config.
 *
 * @param retainedBytes {@code mqtt_retained}: all retained messages
 * @param sessionBytes {@code mqtt_sessions}: the subscriptions, wills and QoS 2 ids of all sessions
 * @param offlineSessionBytes {@code mqtt_offline_sessions}: sessions whose client is away. They
 *     count towards {@code sessionBytes} too, and get at most half of it.
 */
public record BrokerLimits(long retainedBytes, long sessionBytes, long offlineSessionBytes) {
  public static final BrokerLimits DEFAULTS =
      new BrokerLimits(16L * Sizes.MB, 16L * Sizes.MB, 8L * Sizes.MB);

  public BrokerLimits {
    offlineSessionBytes = Math.min(offlineSessionBytes, sessionBytes / 2);
  }
}
