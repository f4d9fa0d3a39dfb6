package io.headwater.core.model;

/**
 * How a payload is read. The names are stored on disk. The queue holds a raw record as it was sent,
 * and any other as a JSON object.
 */
public enum Format {
  /** One JSON object for each record. */
  JSON,
  /** Any bytes, as one record. */
  RAW,
  /** A header line, and a record for each line below it. */
  CSV,
  /** As JSON, in the encoding of RFC 8949. */
  CBOR,
  /** RFC 8428, in JSON or CBOR: a record for each measurement. */
  SENML,
  /** Sparkplug B: a record for each metric. */
  SPARKPLUG,
  /** {@code a=1&b=2}, as one record. */
  FORM
}
