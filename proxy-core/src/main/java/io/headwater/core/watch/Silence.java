package io.headwater.core.watch;

import io.headwater.core.text.Text;
import java.time.Duration;

/**
 * A device that has stopped sending, judged by its own rhythm.
 *
 * @param client the client, bridge or source that it sends as, or empty
 * @param isMissed false once it has been silent for so long that it is taken to be retired
 */
public record Silence(
    String device, String client, Duration quiet, Duration usualGap, boolean isMissed) {
  /** The rest of a sentence about the device. */
  public String inWords() {
    return "used to send at least every %s, and has been silent for %s."
        .formatted(Text.span(usualGap), Text.span(quiet));
  }
}
