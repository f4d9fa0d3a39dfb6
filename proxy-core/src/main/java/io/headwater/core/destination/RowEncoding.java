package io.headwater.core.destination;

import org.jspecify.annotations.Nullable;

/**
 * How a destination wants the types that JSON lacks. All take a TIMESTAMP as microseconds, a DATE
 * as days, a DECIMAL as text, and a VARIANT as a string of JSON text.
 *
 * @param timeColumn the column in which it wants the time of each event, if any
 */
public record RowEncoding(
    Bytes bytes, Maps maps, LocalTimes localTimes, @Nullable String timeColumn) {
  public static final RowEncoding COMPACT =
      new RowEncoding(Bytes.BASE64, Maps.OBJECT, LocalTimes.MICROS);

  public RowEncoding(Bytes bytes, Maps maps, LocalTimes localTimes) {
    this(bytes, maps, localTimes, null);
  }

  public RowEncoding withTimeColumn(@Nullable String column) {
    return new RowEncoding(bytes, maps, localTimes, column);
  }

  /** How BINARY is written. */
  public enum Bytes {
    BASE64,
    /** An array of signed bytes. */
    NUMBERS
  }

  /** How MAP is written. */
  public enum Maps {
    OBJECT,
    /** An array of objects with the fields {@code key} and {@code value}. */
    ENTRIES
  }

  /** How TIMESTAMP_NTZ is written. */
  public enum LocalTimes {
    MICROS,
    ISO_TEXT
  }
}
