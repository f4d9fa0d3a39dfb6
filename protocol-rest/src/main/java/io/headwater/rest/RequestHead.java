package io.headwater.rest;

import io.headwater.core.format.form.FormFormat;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.source.PathService;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a request's line and headers ask for.
 *
 * @param source the path, for a service or a token
 * @param table the table in Zerobus's insert path, or null for {@code /ingest}
 * @param headers the table header, a content type that bears on reading, and the query parameters:
 *     all that is stored of the head
 * @param credentialsLeftOut those in the path, and sign-in tokens in the query. The core finds the
 *     others.
 * @param service the one that serves the path, if any
 */
record RequestHead(
    Kind kind,
    String source,
    @Nullable String table,
    List<Header> headers,
    int credentialsLeftOut,
    @Nullable PathService service,
    String contentType,
    int maxBodyBytes,
    boolean gzip,
    @Nullable String idempotencyKey) {

  private static final Header CURLS_TYPE =
      Header.of(Envelope.CONTENT_TYPE_HEADER, "application/x-www-form-urlencoded");
  private static final Header QUERY_TYPE =
      Header.of(Envelope.CONTENT_TYPE_HEADER, ContentType.QUERY);

  enum Kind {
    /** The request's body holds records. */
    BODY,
    /** The request's query parameters are the record. */
    QUERY,
    /** The request's body holds InfluxDB's lines, whose sources lie below the head's. */
    LINES,
    /** The request is a statement for InfluxDB, and stores nothing. */
    STATEMENT,
    PING,
    /** The request asks for a table's schema, and stores nothing. */
    CATALOG,
    SERVICE,
    TOKEN
  }

  /** Whether the request is read with no sign-in, and so takes nothing from the budget. */
  boolean skipsSignIn() {
    return kind == Kind.TOKEN || kind == Kind.PING;
  }

  boolean isForToken() {
    return kind == Kind.TOKEN;
  }

  boolean isInflux() {
    return kind == Kind.LINES || kind == Kind.STATEMENT;
  }

  boolean isGet() {
    return kind == Kind.QUERY;
  }

  /** Whether its source goes through the routes. */
  boolean isIngest() {
    return kind == Kind.QUERY || (kind == Kind.BODY && table == null);
  }

  Message message(byte[] body) throws HttpError {
    if (!isGet()) {
      // curl labels JSON as a form, which is not worth storing with every record.
      boolean isJson = body.length > 0 && (body[0] == '{' || body[0] == '[');
      List<Header> stored =
          isJson && headers.contains(CURLS_TYPE)
              ? headers.stream().filter(header -> !header.equals(CURLS_TYPE)).toList()
              : headers;
      return new Message(source, table, stored, body);
    }
    if (headers.isEmpty()) {
      throw HttpError.from(FormFormat.noFields());
    }
    return new Message(source, null, List.of(QUERY_TYPE), UrlText.form(headers));
  }
}
