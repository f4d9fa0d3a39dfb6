package io.headwater.core.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.headwater.core.value.NumberSyntax;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Makes JSON values of text and of binary numbers. */
public final class JsonScalars {
  public static final JsonSlice NULL = JsonSlice.of("null");

  private JsonScalars() {}

  /** What JSON would read as a number, a boolean or null is one; any other text is a string. */
  public static JsonSlice typed(String text) {
    boolean isWord = text.equals("true") || text.equals("false") || text.equals("null");
    return isWord || NumberSyntax.SHORT_JSON.matches(text) ? JsonSlice.of(text) : string(text);
  }

  public static JsonSlice string(String text) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length() + 2);
    if (hasSurrogate(text)) {
      // The encoder below refuses half a pair, which JSON can hold as an escape.
      try (JsonGenerator json = JsonText.generator(out)) {
        json.writeString(text);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    } else {
      out.write('"');
      out.writeBytes(JsonStringEncoder.getInstance().quoteAsUTF8(text));
      out.write('"');
    }
    return JsonSlice.of(out.toByteArray());
  }

  /** Digits that read back as the same float. */
  public static JsonSlice ofFloat(float value) {
    return Float.isFinite(value) ? JsonSlice.of(Float.toString(value)) : NULL;
  }

  public static JsonSlice ofDouble(double value) {
    return Double.isFinite(value) ? JsonSlice.of(Double.toString(value)) : NULL;
  }

  public static JsonSlice ofLong(long value) {
    return JsonSlice.of(Long.toString(value));
  }

  private static boolean hasSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }
}
