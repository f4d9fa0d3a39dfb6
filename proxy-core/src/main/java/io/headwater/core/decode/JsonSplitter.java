package io.headwater.core.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the objects in a JSON payload: one, an array of them, or several in a row, as in JSON
 * Lines. It builds no tree and reads no number, so a record keeps the bytes that were sent.
 */
final class JsonSplitter {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  /** Jackson's advice on its own features and its view of the source mean nothing to a sender. */
  private static final Pattern PARSER_ASIDES =
      Pattern.compile(
          "(?s)(: enable `| \\((for|start marker) | \\(not recognized as|: was expecting"
              + " \\(JSON).*");

  private final JsonFactory factory;
  private final int maxRecordBytes;
  private final int maxDepth;

  JsonSplitter(int maxRecordBytes, int maxDepth) {
    this.maxRecordBytes = maxRecordBytes;
    this.maxDepth = maxDepth;
    this.factory =
        JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
            .build();
  }

  Records split(byte[] payload) throws Refusal {
    int invalid = Utf8.firstInvalid(payload);
    if (invalid >= 0) {
      throw undecodable(
          String.format(
              "the payload is not UTF-8: byte %02X at offset %d", payload[invalid], invalid));
    }
    try {
      return parse(payload);
    } catch (Refusal strict) {
      byte[] mended = NonFiniteNumbers.toNull(payload);
      if (mended == null) {
        throw strict;
      }
      return parse(mended);
    }
  }

  private Records parse(byte[] bytes) throws Refusal {
    int start =
        Arrays.mismatch(bytes, BYTE_ORDER_MARK) == 3 || Arrays.equals(bytes, BYTE_ORDER_MARK)
            ? 3
            : 0;
    int end = bytes.length;
    // C firmware sends its string's terminator too.
    while (end > start && (bytes[end - 1] == 0 || Character.isWhitespace(bytes[end - 1]))) {
      end--;
    }
    Records records = new Records(bytes);
    try (JsonParser parser = factory.createParser(bytes, start, end - start)) {
      while (parser.nextToken() != null) {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            readRecord(parser, start, records);
          }
        } else {
          readRecord(parser, start, records);
        }
      }
      return records;
    } catch (JsonProcessingException e) {
      throw undecodable(place(records, e.getLocation()) + explain(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void readRecord(JsonParser parser, int base, Records records)
      throws IOException, Refusal {
    JsonLocation location = parser.currentTokenLocation();
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw undecodable(
          place(records, location)
              + "a record must be a JSON object, not "
              + Text.quote(parser.getText()));
    }
    for (int depth = 1; depth > 0; ) {
      JsonToken token = parser.nextToken();
      if (token.isStructEnd()) {
        depth--;
      } else if (token.isStructStart() && ++depth > maxDepth) {
        throw undecodable(
            place(records, location) + "it nests deeper than " + maxDepth + " levels");
      }
    }
    int start = base + (int) location.getByteOffset();
    int end = base + (int) parser.currentLocation().getByteOffset();
    if (end - start > maxRecordBytes) {
      throw PayloadDecoder.tooLarge("record " + (records.count() + 1), end - start, maxRecordBytes);
    }
    records.add(start, end);
  }

  private static String place(Records before, @Nullable JsonLocation location) {
    String record = "record " + (before.count() + 1);
    return location == null
        ? record + ": "
        : record + ", line " + location.getLineNr() + ", column " + location.getColumnNr() + ": ";
  }

  private static String explain(JsonProcessingException e) {
    String text = e.getOriginalMessage();
    if (e instanceof JsonEOFException || text.startsWith("Unexpected end-of-input")) {
      return "the JSON ends early";
    }
    text = Text.printable(Text.shorten(text, 300));
    if (text.startsWith("Duplicate field ")) {
      return "the key " + text.substring("Duplicate field ".length()) + " comes twice";
    }
    if (e instanceof StreamConstraintsException) {
      return text.replaceFirst(", from `.*`", "");
    }
    return "not JSON: " + PARSER_ASIDES.matcher(text).replaceFirst("");
  }

  private static Refusal undecodable(String reason) {
    return new Refusal(Refusal.Kind.UNDECODABLE, reason);
  }
}
