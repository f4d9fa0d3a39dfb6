package io.headwater.core.format;

import io.headwater.core.model.Envelope;
import java.io.IOException;

/** The state, such as aliases, that a format keeps between messages. Thread-safe. */
public interface FormatState {
  /** The state of a format that keeps none, and of a preview, which must learn nothing. */
  FormatState NONE = new FormatState() {};

  /** Loads the stored state. Called whenever a config names the format, and may block. */
  default void load() throws IOException {}

  /** Notes a message, of any format, that was refused before it could be decoded. */
  default void onUnread(Envelope message) {}

  /** Rises when the format learns something that makes earlier messages readable. */
  default long revision() {
    return 0;
  }

  /** A read-only view of the state, for decoding dead letters. */
  default FormatState forEarlierMessages() {
    return this;
  }
}
