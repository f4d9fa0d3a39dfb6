package io.headwater.core.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.format.CellRecord;
import io.headwater.core.format.DecodeErrors;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.form.FormDecoder;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a payload that is one value and no object, such as {@code 63.18} or {@code ON}. */
final class BareValue {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0a-\\x1f]");
  private static final int FORM_SAMPLE_BYTES = 4096;

  private BareValue() {}

  /**
   * The value's record; or null if the payload is blank, or begins as an object or an array does.
   */
  static @Nullable JsonSlice read(
      byte[] payload, ContentType type, FormatOptions options, DecodeLimit limit) throws Refusal {
    int start = start(payload);
    if (start < 0) {
      return null;
    }
    int end = Utf8.textEnd(payload);
    limit.requireRecord(1, end - start);
    DecodeErrors.requireUtf8(payload);
    String text = new String(payload, start, end - start, UTF_8);
    if (CONTROL.matcher(text).find()) {
      throw DecodeErrors.undecodable(
          "the payload is neither JSON nor one line of text; if it has another format, such as csv"
              + " or raw, or another charset, name that in the route");
    }
    if (isJsonString(text)) {
      return JsonObjectWriter.wrap(JsonSlice.of(text));
    }
    FormDecoder.requireNone(text, type);
    CellRecord record = new CellRecord(limit);
    record.addAlone("value", text, options.decimalMark());
    return record.finish();
  }

  /** Refuses a form where no route allows a bare value, before JSON's parser quotes it. */
  static void requireNoForm(byte[] payload, ContentType type) throws Refusal {
    int start = start(payload);
    if (start >= 0) {
      int length = Math.min(Utf8.textEnd(payload) - start, FORM_SAMPLE_BYTES);
      FormDecoder.requireNone(new String(payload, start, length, ISO_8859_1), type);
    }
  }

  /** Where the value begins, or -1 if there is none. */
  private static int start(byte[] payload) {
    int start = Utf8.textStart(payload);
    int end = Utf8.textEnd(payload);
    while (start < end && Character.isWhitespace(payload[start])) {
      start++;
    }
    return start >= end || payload[start] == '{' || payload[start] == '[' ? -1 : start;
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
