package io.headwater.core.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.format.CellRecord;
import io.headwater.core.format.Payload;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.format.form.FormFormat;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a payload that is one value and no object, such as {@code 63.18} or {@code ON}. */
final class BareValue {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0a-\\x1f]");
  private static final int FORM_SAMPLE_BYTES = 4096;

  private BareValue() {}

  /** The value's record, or null if the payload is left to JSON's parser. */
  static @Nullable JsonSlice read(byte[] json, Payload payload) throws Refusal {
    int start = Utf8.textStart(json);
    int end = Utf8.textEnd(json);
    while (start < end && Character.isWhitespace(json[start])) {
      start++;
    }
    if (start >= end || json[start] == '{' || json[start] == '[') {
      return null;
    }
    if (payload.envelope().routing().route().isEmpty()) {
      // Only a route allows a bare value. A form is refused here, before JSON's parser quotes it.
      int length = Math.min(end - start, FORM_SAMPLE_BYTES);
      FormFormat.requireNone(new String(json, start, length, ISO_8859_1), payload.contentType());
      return null;
    }
    payload.limit().requireRecord(1, end - start);
    TextEncoding.requireUtf8(json);
    String text = new String(json, start, end - start, UTF_8);
    if (CONTROL.matcher(text).find()) {
      throw Refusal.undecodable(
          "the payload is neither JSON nor one line of text; if it has another format, such as csv"
              + " or raw, or another charset, name that in the route");
    }
    if (isJsonString(text)) {
      return JsonObjectWriter.wrap(JsonSlice.of(text));
    }
    FormFormat.requireNone(text, payload.contentType());
    CellRecord record = new CellRecord(payload.limit());
    record.addAlone("value", text, payload.options().decimalMark());
    return record.finish();
  }

  private static boolean isJsonString(String text) {
    if (!text.startsWith("\"")) {
      return false;
    }
    try (JsonParser parser = JsonSlice.of(text).parser()) {
      return parser.nextToken() == JsonToken.VALUE_STRING && parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}
