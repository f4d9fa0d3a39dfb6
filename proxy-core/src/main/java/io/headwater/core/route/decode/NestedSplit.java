package io.headwater.core.route.decode;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;

/**
 * Makes a record of each element of a nested array: the parent, with that element in the array's
 * place. Splitting such a record again leaves it as it is.
 */
final class NestedSplit {
  private static final JsonSlice NO_FIELDS = JsonSlice.of("{}");

  private NestedSplit() {}

  static PayloadRecords split(PayloadRecords parents, String path, DecodeLimit limit)
      throws Refusal {
    RecordBuffer records = new RecordBuffer(limit);
    parents.forEach(
        (from, offset, length) -> split(new JsonSlice(from, offset, length), path, records));
    return records;
  }

  private static void split(JsonSlice parent, String path, RecordBuffer records) throws Refusal {
    JsonSlice array = parent.find(path);
    if (array == null || !array.isArray()) {
      records.add(parent);
      return;
    }
    int before = records.count();
    array.forEach(
        (index, element) ->
            records.add(
                parent.replace(
                    array, element.isArray() ? JsonObjectWriter.wrap(element) : element)));
    if (records.count() == before) {
      records.add(parent.replace(array, NO_FIELDS));
    }
  }
}
