package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.text.Sizes;
import java.util.Arrays;

/**
 * Walks the members of the kind of object that devices mostly send: small, strict JSON with no
 * escapes. Setting up a general parser costs more than reading such a record. It never says that
 * text is wrong, only that it is not plain, and Jackson then decides. It does not check UTF-8.
 */
public final class PlainJson {
  private static final int MAX_BYTES = 16 * Sizes.KB;
  private static final int MAX_NUMBER_BYTES = 40;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_KEYS = 64;
  private static final int NOT_PLAIN = -1;

  /** The type of a member's value. */
  public enum Kind {
    TEXT,
    WHOLE_NUMBER,
    OTHER_NUMBER,
    BOOLEAN,
    NULL,
    NESTED
  }

  private final byte[] json;
  private final int end;
  private final int depthLeft;
  private int keyStart;
  private int keyEnd;
  private int valueStart;

  /** The offset just after the last value or brace that was read. */
  private int at;

  private Kind kind = Kind.NULL;
  private boolean closed;

  /** Starts before the first member of the object that is the whole of {@code json}. */
  public PlainJson(byte[] json) {
    this(json, 0, json.length, MAX_DEPTH);
  }

  /** Starts before the first member of an object that may lie within a larger array. */
  public PlainJson(JsonSlice object) {
    this(object.bytes(), object.start(), object.start() + object.length(), MAX_DEPTH);
  }

  private PlainJson(byte[] json, int start, int end, int depthLeft) {
    this.json = json;
    this.end = end;
    this.depthLeft = depthLeft;
    boolean mayBePlain = end - start <= MAX_BYTES && depthLeft > 0 && byteAt(start) == '{';
    this.at = mayBePlain ? start + 1 : NOT_PLAIN;
  }

  /** Whether the bytes up to {@code end} are surely one object, with no key twice at any depth. */
  public static boolean isObject(byte[] json, int end, int maxDepth) {
    return new PlainJson(json, 0, end, Math.min(maxDepth, MAX_DEPTH)).skipDistinctMembers() == end;
  }

  /** Moves to the next member. False at the object's end, and at anything that is not plain. */
  public boolean next() {
    if (at == NOT_PLAIN) {
      return false;
    }
    int next = skipSpace(at);
    if (byteAt(next) == '}') {
      closed = true;
      at = next + 1;
      return false;
    }
    if (keyEnd > 0) {
      next = byteAt(next) == ',' ? skipSpace(next + 1) : end;
    }
    int afterKey = byteAt(next) == '"' ? skipText(next) : NOT_PLAIN;
    int colon = afterKey == NOT_PLAIN ? end : skipSpace(afterKey);
    if (byteAt(colon) != ':') {
      at = NOT_PLAIN;
      return false;
    }
    keyStart = next + 1;
    keyEnd = afterKey - 1;
    valueStart = skipSpace(colon + 1);
    at = skipValue(valueStart, depthLeft - 1);
    return at != NOT_PLAIN;
  }

  /** Whether {@link #next} reached the end of the input, and all of it was plain. */
  public boolean wasPlain() {
    return closed && at == end;
  }

  public boolean hasKey(byte[] key) {
    return Arrays.equals(json, keyStart, keyEnd, key, 0, key.length);
  }

  public String key() {
    return new String(json, keyStart, keyEnd - keyStart, UTF_8);
  }

  public Kind kind() {
    return kind;
  }

  public JsonSlice value() {
    return new JsonSlice(json, valueStart, at - valueStart);
  }

  public int valueStart() {
    return valueStart;
  }

  public int valueEnd() {
    return at;
  }

  /** A string's content, or any other value as it is written. */
  public String text() {
    int quote = kind == Kind.TEXT ? 1 : 0;
    return new String(json, valueStart + quote, at - valueStart - 2 * quote, UTF_8);
  }

  /** Skips an object with distinct keys. A hash collision only sends the object to Jackson. */
  private int skipDistinctMembers() {
    int[] hashes = new int[MAX_KEYS / 4];
    for (int count = 0; next(); count++) {
      int hash = 0;
      for (int i = keyStart; i < keyEnd; i++) {
        hash = 31 * hash + json[i];
      }
      for (int i = 0; i < count; i++) {
        if (hashes[i] == hash) {
          return NOT_PLAIN;
        }
      }
      if (count == MAX_KEYS) {
        return NOT_PLAIN;
      }
      hashes = count < hashes.length ? hashes : Arrays.copyOf(hashes, MAX_KEYS);
      hashes[count] = hash;
    }
    return closed ? at : NOT_PLAIN;
  }

  private int skipValue(int start, int depth) {
    return switch (byteAt(start)) {
      case '"' -> found(Kind.TEXT, skipText(start));
      case 't' -> found(Kind.BOOLEAN, skipWord(start, "true"));
      case 'f' -> found(Kind.BOOLEAN, skipWord(start, "false"));
      case 'n' -> found(Kind.NULL, skipWord(start, "null"));
      case '{' -> found(Kind.NESTED, new PlainJson(json, start, end, depth).skipDistinctMembers());
      case '[' -> found(Kind.NESTED, depth > 0 ? skipArray(start, depth - 1) : NOT_PLAIN);
      default -> skipNumber(start);
    };
  }

  private int found(Kind found, int valueEnd) {
    kind = found;
    return valueEnd;
  }

  private int skipArray(int start, int depth) {
    int next = skipSpace(start + 1);
    if (byteAt(next) == ']') {
      return next + 1;
    }
    while ((next = skipValue(next, depth)) != NOT_PLAIN) {
      next = skipSpace(next);
      if (byteAt(next) != ',') {
        return byteAt(next) == ']' ? next + 1 : NOT_PLAIN;
      }
      next = skipSpace(next + 1);
    }
    return NOT_PLAIN;
  }

  private int skipText(int quote) {
    for (int i = quote + 1; i < end; i++) {
      int character = json[i] & 0xFF;
      if (character == '"') {
        return i + 1;
      }
      if (character == '\\' || character < ' ') {
        break;
      }
    }
    return NOT_PLAIN;
  }

  private int skipWord(int start, String word) {
    for (int i = 1; i < word.length(); i++) {
      if (byteAt(start + i) != word.charAt(i)) {
        return NOT_PLAIN;
      }
    }
    return start + word.length();
  }

  private int skipNumber(int start) {
    int next = byteAt(start) == '-' ? start + 1 : start;
    next = byteAt(next) == '0' ? next + 1 : skipDigits(next);
    kind = Kind.WHOLE_NUMBER;
    if (next != NOT_PLAIN && byteAt(next) == '.') {
      next = found(Kind.OTHER_NUMBER, skipDigits(next + 1));
    }
    if (next != NOT_PLAIN && (byteAt(next) | ' ') == 'e') {
      int sign = byteAt(next + 1) == '-' || byteAt(next + 1) == '+' ? 1 : 0;
      next = found(Kind.OTHER_NUMBER, skipDigits(next + 1 + sign));
    }
    return next - start > MAX_NUMBER_BYTES ? NOT_PLAIN : next;
  }

  /** Skips one or more digits. With no digit, the text is not plain. */
  private int skipDigits(int start) {
    int next = start;
    while (next < end && json[next] >= '0' && json[next] <= '9') {
      next++;
    }
    return next > start ? next : NOT_PLAIN;
  }

  private int skipSpace(int start) {
    int next = start;
    while (next < end && json[next] <= ' ' && Utf8.isJsonSpace(json[next])) {
      next++;
    }
    return next;
  }

  private int byteAt(int index) {
    return index < end ? json[index] : 0;
  }
}
