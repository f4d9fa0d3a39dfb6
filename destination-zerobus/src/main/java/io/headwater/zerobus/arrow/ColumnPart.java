package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.Utf8;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.text.Text;

/**
 * A column or a part of one, with the refusals that name it.
 *
 * @param path such as {@code events[].name}
 */
record ColumnPart(String path, ColumnType type) {
  private static final int MAX_TYPE_CHARS = 100;

  NotEncodableException refusal(String clause) {
    return new NotEncodableException(
        "the column %s is %s, %s"
            .formatted(
                Text.quote(path),
                Text.printable(Text.shorten(type.ddl(), MAX_TYPE_CHARS)),
                clause));
  }

  /** Refuses a row because of what it holds here. */
  NotEncodableException rowHas(String what) {
    return refusal("and a row has " + what);
  }

  NotEncodableException wrongType() {
    return rowHas("a value of another type for it");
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
