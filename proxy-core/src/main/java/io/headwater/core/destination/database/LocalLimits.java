package io.headwater.core.destination.database;

import io.headwater.core.text.Sizes;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Past which the oldest rows are deleted. With neither, none ever is.
 *
 * @param retention the age, from a row's receipt
 * @param maxBytes the size of all the destination's files
 */
public record LocalLimits(@Nullable Duration retention, @Nullable Long maxBytes) {
  public static final LocalLimits NONE = new LocalLimits(null, null);
  public static final long SMALLEST_SIZE = Sizes.MB;
}
