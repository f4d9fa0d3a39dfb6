package io.headwater.core.format;

import io.headwater.core.model.Envelope;
import java.io.IOException;

/** What a format remembers from one message for the next, such as aliases. Thread-safe. */
public interface FormatState {
  /** For a format that remembers nothing, and for a preview, which must learn nothing. */
  FormatState NONE = new FormatState() {};

  /** Reads what the last run stored, whenever a config names the format. It may block. */
  default void load() throws IOException {}

  /** Notes a message, of any format, that was refused before it could be decoded. */
  default void onUnread(Envelope message) {}

  /** Rises when it learns something that makes earlier messages readable. */
  default long revision() {
    return 0;
  }

  /** A view for decoding dead letters, which changes nothing. */
  default FormatState forEarlierMessages() {
    return this;
  }
}
