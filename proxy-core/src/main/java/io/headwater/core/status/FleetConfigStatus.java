package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How the pulling of the fleet file is going.
 *
 * @param source the URL without its query, or the path in the volume
 * @param problem why the last pull failed, in the words of a destination's problem
 * @param appliedId the id of the file in force, or null if the local config runs alone
 * @param publishedId the id of the file that was last downloaded
 * @param lastSuccess when, since the start, the server last gave or confirmed the file in force
 * @param since when the state began
 * @param lastError empty unless something is wrong now
 * @param uplinkBytes the bytes of all pulls since the start
 */
public record FleetConfigStatus(
    String source,
    State state,
    @Nullable String problem,
    @Nullable String appliedId,
    @Nullable String publishedId,
    @Nullable String lastSuccess,
    String since,
    String lastError,
    String advice,
    long uplinkBytes) {

  /** A few sentences for the operator. */
  public String inWords() {
    String inForce = appliedId == null ? "no file is in force" : appliedId + " is in force";
    return "Fleet config (%s): %s, and %s. %s %s"
        .formatted(source, state.label(), inForce, lastError, advice)
        .replaceAll(" +", " ")
        .strip();
  }

  /** If several apply, the last of them is given. */
  public enum State {
    /** The published file is in force. */
    CURRENT,
    /** The first pull since the start has not ended. */
    PENDING,
    /** The file in force could not be stored, so a restart would lose it. */
    UNSAVED,
    /** The last pull brought no whole file. */
    FAILING,
    /** The published file is bad, or does not fit this gateway. */
    REFUSED;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
