package io.headwater.core.forward.context;

/**
 * The order and the pace in which a destination gets its records.
 *
 * @param liveFirst whether, after an outage, new records overtake the backlog
 * @param recordsPerSecond a limit on rows sent, resends included; 0 for none
 * @param bytesPerSecond the same for their bytes
 */
public record DrainSettings(boolean liveFirst, long recordsPerSecond, long bytesPerSecond) {
  static final DrainSettings STRICT = new DrainSettings(false, 0, 0);
}
