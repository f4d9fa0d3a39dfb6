package io.headwater.core.decode;

/** The records found in one payload. */
interface Records {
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
