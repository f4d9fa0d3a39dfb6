package io.headwater.core.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * All that is kept about a record beside its id and its payload.
 *
 * @param source the MQTT topic, the Kafka topic, or the HTTP path after {@code /ingest/}
 * @param headers a Kafka key is among them, as {@link #KEY_HEADER}
 */
public record Envelope(
    Sender sender, String source, List<Header> headers, Routing routing, Receipt receipt) {
  public static final String KEY_HEADER = ":key";

  /** The header that holds an HTTP or MQTT content type, if the type affects decoding. */
  public static final String CONTENT_TYPE_HEADER = ":content-type";

  /** Marks the records of a message that came in a repeated hour, and was not live. */
  private static final Header UPLOAD = Header.of(":upload", "");

  public boolean isUpload() {
    return headers.contains(UPLOAD);
  }

  public Envelope asUpload() {
    return withHeaders(Stream.concat(headers.stream(), Stream.of(UPLOAD)).toList());
  }

  public Envelope withHeaders(List<Header> others) {
    return new Envelope(sender, source, others, routing, receipt);
  }

  public Envelope withDevice(String device) {
    return new Envelope(sender.naming(device), source, headers, routing, receipt);
  }

  public Envelope withRouting(Routing other) {
    return new Envelope(sender, source, headers, other, receipt);
  }

  /** The same envelope, for only the destinations that have these keys. */
  public Envelope toOnly(List<String> keys) {
    return withRouting(new Routing(routing.namedTable(), routing.route(), routing.format(), keys));
  }

  /** The size of the parts that a sender chooses, roughly. */
  public long bytes() {
    long bytes = sender.device().length() + (long) source.length();
    for (Header header : headers) {
      bytes += header.name().length() + header.value().length + 2;
    }
    return bytes;
  }
}
