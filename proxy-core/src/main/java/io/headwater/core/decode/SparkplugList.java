package io.headwater.core.decode;

import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;

/** A JSON array that must fit one record: a data set's rows, or a template's members. */
final class SparkplugList {
  private final ByteArrayOutputStream array = new ByteArrayOutputStream();
  private final String what;
  private final Room room;

  SparkplugList(String what, Room room) {
    this.what = what;
    this.room = room;
    array.write('[');
  }

  void add(JsonSlice element) throws Refusal {
    if (array.size() > 1) {
      array.write(',');
    }
    element.writeTo(array);
    room.requireTotal(array.size());
    if (array.size() > room.recordBytes()) {
      throw Refusals.tooLarge(what, array.size(), room.recordBytes());
    }
  }

  JsonSlice finish() {
    array.write(']');
    return JsonSlice.of(array.toByteArray());
  }
}
