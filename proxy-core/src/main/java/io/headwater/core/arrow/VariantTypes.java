package io.headwater.core.arrow;

/** The codes of Parquet's Variant encoding, in which Zerobus takes a {@code VARIANT}. */
public final class VariantTypes {
  public static final int VERSION = 1;

  /** The names of the two binary fields of the struct that holds a Variant in Arrow. */
  public static final String METADATA_FIELD = "metadata";

  public static final String VALUE_FIELD = "value";

  // The low two bits of a value's first byte.
  public static final int PRIMITIVE = 0;
  public static final int SHORT_STRING = 1;
  public static final int OBJECT = 2;
  public static final int ARRAY = 3;

  // The bit of that byte which gives an object or an array a count of four bytes.
  public static final int LARGE_OBJECT = 1 << 6;
  public static final int LARGE_ARRAY = 1 << 4;

  // The whole first byte of a primitive.
  public static final int NULL = 0;
  public static final int TRUE = 1 << 2;
  public static final int FALSE = 2 << 2;
  public static final int INT8 = 3 << 2;
  public static final int INT16 = 4 << 2;
  public static final int INT32 = 5 << 2;
  public static final int INT64 = 6 << 2;
  public static final int DOUBLE = 7 << 2;
  public static final int DECIMAL4 = 8 << 2;
  public static final int DECIMAL8 = 9 << 2;
  public static final int DECIMAL16 = 10 << 2;
  public static final int DATE = 11 << 2;
  public static final int TIMESTAMP = 12 << 2;
  public static final int TIMESTAMP_NTZ = 13 << 2;
  public static final int FLOAT = 14 << 2;
  public static final int BINARY = 15 << 2;
  public static final int STRING = 16 << 2;
  public static final int TIME = 17 << 2;
  public static final int TIMESTAMP_NANOS = 18 << 2;
  public static final int TIMESTAMP_NTZ_NANOS = 19 << 2;
  public static final int UUID = 20 << 2;

  private VariantTypes() {}
}
