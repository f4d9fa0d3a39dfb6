package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.headwater.core.value.NumberSyntax;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One JSON value, as a stretch of bytes that stay as they were sent. It builds no tree and reads no
 * number. If the bytes are not JSON after all, its methods throw UncheckedIOException.
 */
public record JsonSlice(byte[] bytes, int start, int length) {
  public static final JsonSlice NULL = of("null");

  /** Takes an object's member, or an array's element with its index as the key. */
  @FunctionalInterface
  public interface Visitor<E extends Exception> {
    void visit(String key, JsonSlice value) throws E;
  }

  public static JsonSlice of(byte[] json) {
    return new JsonSlice(json, 0, json.length);
  }

  public static JsonSlice of(String json) {
    return of(json.getBytes(UTF_8));
  }

  /** The text as a JSON number, boolean or null if it spells one, and else as a string. */
  public static JsonSlice typed(String text) {
    boolean isWord = text.equals("true") || text.equals("false") || text.equals("null");
    return isWord || NumberSyntax.SHORT_JSON.matches(text) ? of(text) : string(text);
  }

  public static JsonSlice string(String text) {
    boolean hasSurrogate = false;
    for (int i = 0; i < text.length(); i++) {
      hasSurrogate |= Character.isSurrogate(text.charAt(i));
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length() + 2);
    if (hasSurrogate) {
      // JsonStringEncoder refuses a lone surrogate, which a generator writes as an escape.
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
    return of(out.toByteArray());
  }

  /** A number that reads back as the same float, or JSON's null if the float is not finite. */
  public static JsonSlice ofFloat(float value) {
    return Float.isFinite(value) ? of(Float.toString(value)) : NULL;
  }

  public static JsonSlice ofDouble(double value) {
    return Double.isFinite(value) ? of(Double.toString(value)) : NULL;
  }

  public static JsonSlice ofLong(long value) {
    return of(Long.toString(value));
  }

  public boolean isObject() {
    return startsWith('{');
  }

  public boolean isNull() {
    return startsWith('n');
  }

  public boolean isArray() {
    return startsWith('[');
  }

  public boolean isString() {
    return startsWith('"');
  }

  public boolean isBoolean() {
    return startsWith('t') || startsWith('f');
  }

  public boolean isNumber() {
    return startsWith('-') || (length > 0 && Character.isDigit(bytes[start]));
  }

  /** Whether bytes that nothing has checked are one number, boolean, null or string. */
  public boolean isScalar() {
    return hasSameBytes(typed(toString())) || hasSameBytes(string(text()));
  }

  /** Whether the value has a backslash, which only a string with an escape does. */
  public boolean hasEscape() {
    for (int at = start; at < end(); at++) {
      if (bytes[at] == '\\') {
        return true;
      }
    }
    return false;
  }

  /** A string's content, or any other value as it is written. */
  public String text() {
    if (!isString()) {
      return toString();
    }
    try (JsonParser parser = parser()) {
      parser.nextToken();
      return parser.getText();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The value at a path of keys and array indexes joined by dots. A key may itself hold dots. */
  public @Nullable JsonSlice find(String path) {
    if (!isObject() && !isArray()) {
      return null;
    }
    try (JsonParser parser = parser()) {
      parser.nextToken();
      for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
        String key = isObject() ? parser.currentName() : Integer.toString(index);
        if (path.equals(key)) {
          return current(parser);
        }
        if (path.startsWith(key) && path.charAt(key.length()) == '.') {
          JsonSlice found = current(parser).find(path.substring(key.length() + 1));
          if (found != null) {
            return found;
          }
        } else {
          parser.skipChildren();
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Visits an object's members or an array's elements. */
  public <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    try (JsonParser parser = parser()) {
      parser.nextToken();
      for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
        visitor.visit(isObject() ? parser.currentName() : Integer.toString(index), current(parser));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public JsonParser parser() throws IOException {
    return JsonParsers.CHECKED.createParser(bytes, start, length);
  }

  /** The value at which a {@link #parser} of this slice stands. The parser moves to its end. */
  public JsonSlice current(JsonParser parser) throws IOException {
    int from = (int) parser.currentTokenLocation().getByteOffset();
    parser.skipChildren().finishToken();
    return new JsonSlice(
        bytes, start + from, (int) parser.currentLocation().getByteOffset() - from);
  }

  /** A copy of this value, in which a slice of it is replaced. */
  public JsonSlice replace(JsonSlice part, JsonSlice replacement) {
    ByteBuffer joined = ByteBuffer.allocate(length - part.length() + replacement.length());
    joined.put(bytes, start, part.start - start);
    joined.put(replacement.bytes, replacement.start, replacement.length());
    joined.put(bytes, part.end(), end() - part.end());
    return of(joined.array());
  }

  public boolean hasSameBytes(JsonSlice other) {
    return Arrays.equals(bytes, start, end(), other.bytes, other.start, other.end());
  }

  public void writeTo(ByteArrayOutputStream out) {
    out.write(bytes, start, length);
  }

  /** The bytes, which are shared if the slice covers its whole array. */
  public byte[] toBytes() {
    return length == bytes.length ? bytes : Arrays.copyOfRange(bytes, start, end());
  }

  @Override
  public String toString() {
    return new String(bytes, start, length, UTF_8);
  }

  public boolean startsWith(byte[] prefix) {
    return length >= prefix.length
        && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
  }

  private int end() {
    return start + length;
  }

  private boolean startsWith(char first) {
    return length > 0 && bytes[start] == first;
  }
}
