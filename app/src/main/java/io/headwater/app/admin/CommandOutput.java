package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import java.io.IOException;

/** Takes what a streaming command sends before its answer. Every call may block. */
@FunctionalInterface
public interface CommandOutput {
  String ITEM = "item";
  String PROGRESS = "progress";
  CommandOutput NONE = (kind, value) -> {};

  /** Sends one line, which is an object with the one field {@code kind}. */
  void send(String kind, JsonNode value) throws IOException;

  /** Sends the items that wait in a buffer, and throws if the caller has gone. */
  default void flush() throws IOException {}

  default void item(Object item) throws IOException {
    send(ITEM, Json.tree(item));
  }

  /** Reports how much is done so far: a count, or a size. */
  default void progress(Object done) throws IOException {
    send(PROGRESS, Json.tree(done));
    flush();
  }
}
