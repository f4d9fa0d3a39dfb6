package io.headwater.core.forward.badrows;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Year;
import java.util.Arrays;

/**
 * Describes a row by what a table may object to: its keys, the kinds of its values, the size of its
 * numbers and the characters of its texts.
 *
 * <p>A feature is a long. Its upper half is the slot, which is an aspect of one place in the row,
 * and its lower half is what the row has there. Both are hashes, so a collision can cost a wrong
 * guess, and nothing more.
 */
final class RowFeatures {
  /** A row's features past this many are left out. */
  private static final int MAX_FEATURES = 4096;

  private static final int ASPECT_SHIFT = 61;
  private static final int PLACE_MASK = (1 << 29) - 1;
  private static final int MAX_CHARS = 64;
  private static final int MAX_LONG_DIGITS = 19;
  private static final int MAX_DEPTH = 16;

  private enum Aspect {
    KEY,
    MISSING_KEY,
    KIND,
    SIZE,
    CHARACTERS,
    VALUE
  }

  private long[] features = new long[64];
  private int count;

  private RowFeatures() {}

  /** A row's features in ascending order, each once. */
  static long[] of(byte[] json) throws IOException {
    RowFeatures row = new RowFeatures();
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json)) {
      row.describe(parser, parser.nextToken(), 0, 0);
    }
    Arrays.sort(row.features, 0, row.count);
    int distinct = 0;
    for (int i = 0; i < row.count; i++) {
      if (i == 0 || row.features[i] != row.features[distinct - 1]) {
        row.features[distinct++] = row.features[i];
      }
    }
    return Arrays.copyOf(row.features, distinct);
  }

  static long[] keysOf(long[] features) {
    return Arrays.stream(features).filter(feature -> is(Aspect.KEY, feature)).toArray();
  }

  /** A row's features, and after them one for each of the keys that it lacks. */
  static long[] withMissing(long[] features, long[] keys) {
    long[] all = features;
    int length = features.length;
    for (long key : keys) {
      if (Arrays.binarySearch(features, key) < 0) {
        all = length == all.length ? Arrays.copyOf(all, length + keys.length) : all;
        all[length++] = feature(Aspect.MISSING_KEY, Long.hashCode(key), 0);
      }
    }
    return length == all.length ? all : Arrays.copyOf(all, length);
  }

  /** Whether the feature stands for an exact value. A new value does not make a row unusual. */
  static boolean isValue(long feature) {
    return is(Aspect.VALUE, feature);
  }

  static int slotOf(long feature) {
    return (int) (feature >>> Integer.SIZE);
  }

  private void describe(JsonParser parser, JsonToken token, int place, int depth)
      throws IOException {
    JsonToken kind = token == JsonToken.VALUE_FALSE ? JsonToken.VALUE_TRUE : token;
    add(Aspect.KIND, place, kind.id());
    if (depth == MAX_DEPTH) {
      parser.skipChildren();
    } else if (token == JsonToken.START_OBJECT) {
      while (count < MAX_FEATURES && parser.nextToken() == JsonToken.FIELD_NAME) {
        int name = parser.currentName().hashCode();
        add(Aspect.KEY, place, name);
        describe(parser, parser.nextToken(), inside(place, name), depth + 1);
      }
    } else if (token == JsonToken.START_ARRAY) {
      while (count < MAX_FEATURES && parser.nextToken() != JsonToken.END_ARRAY) {
        describe(parser, parser.currentToken(), inside(place, 0), depth + 1);
      }
    } else {
      String text = parser.getText();
      add(Aspect.VALUE, place, text.hashCode());
      if (token == JsonToken.VALUE_NUMBER_FLOAT) {
        add(Aspect.SIZE, place, sizeOf(parser.getDoubleValue()));
      } else if (token.isNumeric() || token == JsonToken.VALUE_STRING) {
        describeText(text, token.isNumeric(), place);
      }
    }
  }

  private void describeText(String text, boolean isNumber, int place) {
    int sign = text.startsWith("-") ? 1 : 0;
    if (areDigits(text, sign, text.length())) {
      add(Aspect.SIZE, place, sizeOfInteger(text, text.length() - sign));
    } else {
      add(Aspect.SIZE, place, -Integer.highestOneBit(text.length()));
    }
    if (!isNumber) {
      add(Aspect.CHARACTERS, place, 31 * charactersOf(text) + Boolean.hashCode(isDate(text)));
    }
  }

  /** A size class that tells apart the ranges of the integer types and of DECIMAL. */
  private static int sizeOfInteger(String text, int digits) {
    if (digits > MAX_LONG_DIGITS) {
      return digits << 8;
    }
    int bits = new BigInteger(text).bitLength();
    int size = Math.max(2, digits) << 8 | Integer.highestOneBit(Math.max(4, bits));
    return digits < text.length() ? -size : size;
  }

  private static int sizeOf(double number) {
    return (int) Math.copySign(Math.max(1, Math.log10(Math.abs(number))), number);
  }

  /** A hash of the text's set of characters. All letters count as one, and so do all digits. */
  private static int charactersOf(String text) {
    long seen = 0;
    for (int i = 0; i < Math.min(MAX_CHARS, text.length()); i++) {
      char c = text.charAt(i);
      int sign = c >= '0' && c <= '9' ? '0' : Character.isLetter(c) ? 'A' : c;
      seen |= 1L << (sign % Long.SIZE);
    }
    return Long.hashCode(seen * 0x9E3779B97F4A7C15L);
  }

  /** Whether the text begins with a date that exists, as YYYY-MM-DD. */
  private static boolean isDate(String text) {
    if (!areDigits(text, 0, 4) || !areDigits(text, 5, 7) || !areDigits(text, 8, 10)) {
      return false;
    }
    Year year = Year.of(Integer.parseInt(text, 0, 4, 10));
    int month = Integer.parseInt(text, 5, 7, 10);
    int day = Integer.parseInt(text, 8, 10, 10);
    return month >= 1 && month <= 12 && year.atMonth(month).isValidDay(day);
  }

  private static boolean areDigits(String text, int from, int to) {
    int i = from;
    while (i < Math.min(to, text.length()) && text.charAt(i) >= '0' && text.charAt(i) <= '9') {
      i++;
    }
    return i == to && to > from;
  }

  private static int inside(int place, int name) {
    return (place + name + 1) * 0x9E3779B1;
  }

  private void add(Aspect aspect, int place, int value) {
    if (count == features.length) {
      features = Arrays.copyOf(features, 2 * count);
    }
    features[count++] = feature(aspect, place, value);
  }

  @SuppressWarnings("EnumOrdinal")
  private static long feature(Aspect aspect, int place, int value) {
    return (long) aspect.ordinal() << ASPECT_SHIFT
        | (long) (place & PLACE_MASK) << Integer.SIZE
        | Integer.toUnsignedLong(value);
  }

  private static boolean is(Aspect aspect, long feature) {
    return feature >>> ASPECT_SHIFT == feature(aspect, 0, 0) >>> ASPECT_SHIFT;
  }
}
