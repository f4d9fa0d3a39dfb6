package io.headwater.core.model;

/** How a payload is read. The names are stored on disk. */
public enum Format {
  /** One JSON object for each record. */
  JSON,
  /** Any bytes, as one record. */
  RAW
}
