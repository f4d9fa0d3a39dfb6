package io.headwater.app.backlog;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;

/** Where an {@link Operation}'s output goes while it runs. Either call may block. */
public interface Answers {
  void item(JsonNode item) throws IOException;

  /** How much is done so far: a count, or a size. */
  void progress(Object done) throws IOException;
}
