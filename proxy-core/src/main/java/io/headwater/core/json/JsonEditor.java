package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.disk.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Replaces stretches of a JSON text, left to right. Nothing is copied until the first edit. */
public final class JsonEditor {
  private final byte[] source;
  private @Nullable ByteWriter edited;
  private int copied;

  public JsonEditor(byte[] source) {
    this.source = source;
  }

  /** Joins two JSON objects' members. The second has no white space around its braces. */
  public static byte[] join(byte[] first, byte[] second) {
    if (second.length <= "{}".length()) {
      return first;
    }
    JsonEditor editor = new JsonEditor(first);
    int closingBrace = editor.before(first.length);
    if (first[editor.before(closingBrace)] == '{') {
      return second;
    }
    byte[] both = Arrays.copyOf(first, closingBrace + second.length);
    System.arraycopy(second, 0, both, closingBrace, second.length);
    both[closingBrace] = ',';
    return both;
  }

  public void replace(int start, int end, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (edited == null) {
      edited = new ByteWriter(source.length + bytes.length - (end - start));
    }
    edited.raw(source, copied, start - copied).raw(bytes);
    copied = end;
  }

  /** Takes a member out of its object, with one comma. */
  public void removeMember(int start, int end, boolean followsAKeptMember) {
    if (followsAKeptMember) {
      replace(before(start), end, "");
    } else {
      int next = end;
      while (Utf8.isJsonSpace(source[next])) {
        next++;
      }
      replace(start, source[next] == ',' ? next + 1 : end, "");
    }
  }

  /** The offset of the comma or the colon ahead of a token. */
  public int before(int tokenStart) {
    int at = tokenStart - 1;
    while (Utf8.isJsonSpace(source[at])) {
      at--;
    }
    return at;
  }

  public String original(int start, int end) {
    return new String(source, start, end - start, UTF_8);
  }

  public byte[] result() {
    if (edited == null) {
      return source;
    }
    edited.raw(source, copied, source.length - copied);
    copied = source.length;
    return edited.toArray();
  }
}
