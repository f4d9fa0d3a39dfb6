package io.headwater.core.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.PayloadSlices;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.PlainJson;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the objects in a JSON payload: one, an array of them, or several in a row, as in JSON
 * Lines. It builds no tree and reads no number, so a record keeps the bytes that were sent.
 */
public record JsonSplitter(DecodeLimit limit) {
  /** Matches Jackson's remarks on its features and source, which mean nothing to a sender. */
  private static final Pattern PARSER_ASIDES =
      Pattern.compile(
          "(?s)(: enable `| \\((for|start marker) | \\(not recognized as|: was expecting"
              + " \\(JSON).*");

  private static final JsonParsers PARSERS =
      new JsonParsers(
          JsonFactory.builder()
              .disable(JsonFactory.Feature.CHARSET_DETECTION)
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
              .build());

  public PayloadRecords split(byte[] payload) throws Refusal {
    return split(payload, false);
  }

  /** With {@code keepsArrays}, a top-level array is one record and is left whole. */
  PayloadRecords split(byte[] payload, boolean keepsArrays) throws Refusal {
    TextEncoding.requireUtf8(payload);
    int end = Utf8.textEnd(payload);
    if (end <= limit.recordBytes() && PlainJson.isObject(payload, end, limit.nestingDepth())) {
      return PayloadSlices.first(payload, end);
    }
    try {
      return parse(payload, keepsArrays);
    } catch (Refusal strict) {
      byte[] mended = NonFiniteNumbers.toNull(payload, keepsArrays);
      if (mended == payload) {
        throw strict;
      }
      return parse(mended, keepsArrays);
    }
  }

  private PayloadRecords parse(byte[] bytes, boolean keepsArrays) throws Refusal {
    int start = Utf8.textStart(bytes);
    int end = Utf8.textEnd(bytes);
    PayloadSlices records = new PayloadSlices(bytes);
    try (JsonParser parser = PARSERS.createParser(bytes, start, end - start)) {
      while (parser.nextToken() != null) {
        boolean isArray = parser.currentToken() == JsonToken.START_ARRAY;
        if (isArray && !keepsArrays) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            readRecord(parser, start, records, JsonToken.START_OBJECT);
          }
        } else {
          readRecord(
              parser, start, records, isArray ? JsonToken.START_ARRAY : JsonToken.START_OBJECT);
        }
      }
      return records;
    } catch (JsonProcessingException e) {
      throw refusal(records, e.getLocation(), explain(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void readRecord(JsonParser parser, int base, PayloadSlices records, JsonToken first)
      throws IOException, Refusal {
    JsonLocation location = parser.currentTokenLocation();
    if (parser.currentToken() != first) {
      String found = Text.quote(parser.getText());
      throw refusal(records, location, "a record must be a JSON object, not " + found);
    }
    for (int depth = 1; depth > 0; ) {
      JsonToken token = parser.nextToken();
      if (token.isStructEnd()) {
        depth--;
      } else if (token.isStructStart() && ++depth > limit.nestingDepth()) {
        throw refusal(
            records, location, "it nests deeper than " + limit.nestingDepth() + " levels");
      }
    }
    int start = base + (int) location.getByteOffset();
    int end = base + (int) parser.currentLocation().getByteOffset();
    limit.requireRecord(records.count() + 1, end - start);
    records.add(start, end);
  }

  private static Refusal refusal(PayloadRecords before, @Nullable JsonLocation at, String problem) {
    String place = at == null ? "" : ", line " + at.getLineNr() + ", column " + at.getColumnNr();
    return Refusal.undecodable("record " + (before.count() + 1) + place + ": " + problem);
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
    if (text.contains("CTRL-CHAR, code 0)")) {
      return "not JSON: it has a zero byte; if it is UTF-16, name that as its charset";
    }
    if (e instanceof StreamConstraintsException) {
      return text.replaceFirst(", from `.*`", "");
    }
    return "not JSON: " + PARSER_ASIDES.matcher(text).replaceFirst("");
  }
}
