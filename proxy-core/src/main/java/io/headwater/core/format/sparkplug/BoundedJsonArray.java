package io.headwater.core.format.sparkplug;

import io.headwater.core.format.DecodeErrors;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;

/** A JSON array that must fit one record: a data set's rows, or a template's members. */
final class BoundedJsonArray {
  private final ByteArrayOutputStream array = new ByteArrayOutputStream();
  private final String what;
  private final DecodeLimit limit;

  BoundedJsonArray(String what, DecodeLimit limit) {
    this.what = what;
    this.limit = limit;
    array.write('[');
  }

  void add(JsonSlice element) throws Refusal {
    if (array.size() > 1) {
      array.write(',');
    }
    element.writeTo(array);
    limit.requireTotal(array.size());
    if (array.size() > limit.recordBytes()) {
      throw DecodeErrors.tooLarge(what, array.size(), limit.recordBytes());
    }
  }

  JsonSlice finish() {
    array.write(']');
    return JsonSlice.of(array.toByteArray());
  }
}
