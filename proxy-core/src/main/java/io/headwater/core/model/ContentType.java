package io.headwater.core.model;

import java.util.List;
import java.util.Locale;

/** A media type with its parameters, as a sender wrote it. */
public record ContentType(String text) {
  /** The gateway's own type for the query of a GET, which is read as a form on any route. */
  public static final String QUERY = "text/x-url-query";

  private static final ContentType NONE = new ContentType("");

  /** HTTP's or MQTT 5's content type, or a header of that name; empty if there is none. */
  public static ContentType of(List<Header> headers) {
    for (Header header : headers) {
      if (header.name().equals(Envelope.CONTENT_TYPE_HEADER)
          || header.name().equalsIgnoreCase("content-type")) {
        return new ContentType(header.text());
      }
    }
    return NONE;
  }

  public boolean isForm() {
    return mediaType().equals("application/x-www-form-urlencoded");
  }

  /** A parameter's value, in lower case and without quotes; empty if there is none. */
  public String parameter(String name) {
    for (int at = text.indexOf(';'); at >= 0; ) {
      int next = text.indexOf(';', at + 1);
      String[] parts = text.substring(at + 1, next < 0 ? text.length() : next).split("=", 2);
      if (parts.length == 2 && parts[0].strip().equalsIgnoreCase(name)) {
        return parts[1].replace("\"", "").strip().toLowerCase(Locale.ROOT);
      }
      at = next;
    }
    return "";
  }

  /** The type without its parameters, in lower case. */
  public String mediaType() {
    int semicolon = text.indexOf(';');
    return (semicolon < 0 ? text : text.substring(0, semicolon)).strip().toLowerCase(Locale.ROOT);
  }
}
