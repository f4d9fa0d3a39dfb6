package io.headwater.core.model;

import java.util.Locale;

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
  SPARKPLUG;

  /** The format that a content type names. Any other type, such as a form's, gives JSON. */
  public static Format ofContentType(String contentType) {
    int semicolon = contentType.indexOf(';');
    String type = semicolon < 0 ? contentType : contentType.substring(0, semicolon);
    return switch (type.strip().toLowerCase(Locale.ROOT)) {
      case "text/csv", "application/csv", "text/tab-separated-values" -> CSV;
      case "application/cbor", "application/cbor-seq" -> CBOR;
      case "application/senml+json",
          "application/senml+cbor",
          "application/sensml+json",
          "application/sensml+cbor" ->
          SENML;
      default -> JSON;
    };
  }
}
