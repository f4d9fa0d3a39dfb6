package io.headwater.core.ingest;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message, as a protocol read it from the wire.
 *
 * @param source the MQTT topic, the Kafka topic, or the HTTP path after {@code /ingest/}
 * @param table the table in Zerobus's insert path; the table header is found among the headers
 */
public record Message(String source, @Nullable String table, List<Header> headers, byte[] payload) {
  /** The two spellings of the header by which a message names its table. */
  public static final List<String> TABLE_HEADERS =
      List.of("x-databricks-zerobus-table-name", "scst_targetDestination");

  /** The header that stores a content type, or null if the type does not affect decoding. */
  public static @Nullable Header contentTypeHeader(@Nullable String contentType) {
    if (contentType == null) {
      return null;
    }
    ContentType type = new ContentType(contentType);
    return Formats.BUILT_IN.declaredBy(type) != JsonFormat.JSON
            || type.isForm()
            || !type.parameter("charset").isEmpty()
        ? Header.of(Envelope.CONTENT_TYPE_HEADER, contentType)
        : null;
  }

  /** The format that the content type names, else JSON. */
  public PayloadFormat declaredFormat() {
    return Formats.BUILT_IN.declaredBy(ContentType.of(headers));
  }

  /** The table that the sender named, as written, or empty. */
  public String namedTable() {
    if (table != null) {
      return table;
    }
    for (Header header : headers) {
      for (String spelling : TABLE_HEADERS) {
        if (header.name().equalsIgnoreCase(spelling)) {
          return header.text().strip();
        }
      }
    }
    return "";
  }
}
