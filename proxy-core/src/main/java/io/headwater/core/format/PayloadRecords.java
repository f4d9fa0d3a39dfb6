package io.headwater.core.format;

/** The records found in one payload. */
public interface PayloadRecords {
  /** Takes one record's bytes. */
  @FunctionalInterface
  interface Visitor<E extends Exception> {
    void visit(byte[] from, int offset, int length) throws E;
  }

  int count();

  /** The payload's lines that were taken for neither a header nor a record. */
  default int skippedLines() {
    return 0;
  }

  <E extends Exception> void forEach(Visitor<E> visitor) throws E;
}
