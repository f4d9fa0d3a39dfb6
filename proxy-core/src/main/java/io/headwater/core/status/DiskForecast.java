package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How long the queue would have room if nothing were delivered. The figures are null unless the
 * state is {@code ESTIMATED}.
 *
 * @param bytesPerSecond the rate of arrival, before compression
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DiskForecast(
    State state,
    @Nullable Long seconds,
    @Nullable Double bytesPerSecond,
    @Nullable Double compression) {

  /** Whether there is a forecast, or why not. */
  public enum State {
    /** The gateway has only just started. */
    NOT_KNOWN,
    /** Nothing has arrived lately. */
    IDLE,
    ESTIMATED,
    /** The queue has no room, or next to none. */
    FULL;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The seconds, which are 0 for a full queue; or null if there is no rate to go by. */
  public @Nullable Long secondsLeft() {
    return state == State.FULL ? Long.valueOf(0) : seconds;
  }

  public static DiskForecast of(State state) {
    return new DiskForecast(state, null, null, null);
  }
}
