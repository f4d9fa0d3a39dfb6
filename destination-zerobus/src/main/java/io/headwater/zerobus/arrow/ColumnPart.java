package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.Utf8;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.text.Text;

/**
 * A column or a part of one in the message that is being built, with the refusals that name it.
 *
 * @param path such as {@code events[].name}
 * @param size counts the bytes of the whole message
 */
record ColumnPart(String path, ColumnType type, boolean nullable, MessageSize size) {
  private static final int MAX_TYPE_CHARS = 100;

  /** The elements, keys or values within this part, none of which may be null. */
  ColumnPart within(String suffix, ColumnType innerType) {
    return new ColumnPart(path + suffix, innerType, false, size);
  }

  NotEncodableException refusal(String clause) {
    String ddl = Text.printable(Text.shorten(type.ddl(), MAX_TYPE_CHARS));
    return new NotEncodableException(
        "the column %s is %s, %s".formatted(Text.quote(path), ddl, clause));
  }

  /** The refusal of a row because of its value for this part. */
  NotEncodableException rowHas(String what) {
    return refusal("and a row has " + what);
  }

  NotEncodableException outOfRange() {
    return rowHas("a number that is out of its range");
  }

  /** A row's text for this part in UTF-8, which has no form for half of a surrogate pair. */
  byte[] utf8(String text) throws NotEncodableException {
    if (Utf8.firstLoneSurrogate(text) >= 0) {
      throw rowHas("half of a surrogate pair in it");
    }
    return text.getBytes(UTF_8);
  }
}
