package io.headwater.core.format;

import io.headwater.core.json.JsonSlice;
import java.util.function.Predicate;

/** The records found in one payload. */
public interface PayloadRecords {
  @FunctionalInterface
  interface Visitor<E extends Exception> {
    void visit(byte[] from, int offset, int length) throws E;
  }

  int count();

  /** The number of lines that were skipped as neither a header nor a record. */
  default int skippedLines() {
    return 0;
  }

  <E extends Exception> void forEach(Visitor<E> visitor) throws E;

  default boolean anyMatch(Predicate<JsonSlice> test) {
    boolean[] found = {false};
    forEach((from, offset, length) -> found[0] |= test.test(new JsonSlice(from, offset, length)));
    return found[0];
  }
}
