package io.headwater.core.route.decode;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.ReadRules;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The records of one message that pass its route's filter, each with its envelope. */
public final class DecodedMessage {
  /** A longer field is not taken for a device's id. */
  private static final int MAX_DEVICE_BYTES = 256;

  /** The memory of a further envelope, beside its bytes. */
  private static final int ENVELOPE_OVERHEAD_BYTES = 256;

  /** Past this many devices in a message, a filtered record counts for the message's sender. */
  private static final int MAX_FILTERED_DEVICES = 1024;

  private final PayloadRecords records;

  private Envelope envelope;
  private final BitSet filtered = new BitSet(0);

  /** The envelope of the record at each index where the device changes. */
  private final Map<Integer, Envelope> changes = new HashMap<>();

  private final Map<String, Integer> filteredByDevice = new HashMap<>();
  private String latestId = "";
  private int seen;
  private long bytes;

  @FunctionalInterface
  public interface Visitor {
    void visit(Envelope envelope, byte[] from, int offset, int length);
  }

  DecodedMessage(PayloadRecords records, Envelope envelope, ReadRules rules, DecodeLimit limit)
      throws Refusal {
    this.records = records;
    this.envelope = envelope;
    records.forEach(
        (from, offset, length) -> examine(new JsonSlice(from, offset, length), rules, limit));
  }

  public int count() {
    return records.count() - filtered();
  }

  public int filtered() {
    return filtered.cardinality();
  }

  /** The number of filtered records, by the device that they name; empty stands for none. */
  public Map<String, Integer> filteredByDevice() {
    return filteredByDevice;
  }

  /** The lines of CSV that were taken for neither a header nor a row. */
  public int skippedLines() {
    return records.skippedLines();
  }

  /** The bytes that the records add to the queue, roughly. */
  public long bytes() {
    return bytes;
  }

  public void markAsUpload() {
    envelope = envelope.asUpload();
    changes.replaceAll((index, changed) -> changed.asUpload());
  }

  public void forEach(Visitor visitor) {
    records.forEach(
        new PayloadRecords.Visitor<RuntimeException>() {
          private Envelope current = envelope;
          private int index;

          @Override
          public void visit(byte[] from, int offset, int length) {
            if (!filtered.get(index)) {
              current = changes.isEmpty() ? current : changes.getOrDefault(index, current);
              visitor.visit(current, from, offset, length);
            }
            index++;
          }
        });
  }

  /** All the records, the filtered ones too. */
  PayloadRecords decoded() {
    return records;
  }

  private void examine(JsonSlice record, ReadRules rules, DecodeLimit limit) throws Refusal {
    int index = seen++;
    boolean hasFields = !envelope.routing().format().isRaw();

    String id = hasFields ? deviceId(record, rules.devicePath()) : "";
    if (hasFields && !FieldFilter.passes(record, rules.filter())) {
      filtered.set(index);
      boolean fits =
          filteredByDevice.size() < MAX_FILTERED_DEVICES || filteredByDevice.containsKey(id);
      filteredByDevice.merge(fits ? id : "", 1, Integer::sum);
      return;
    }
    bytes += record.length();
    if (!id.equals(latestId)) {
      latestId = id;
      Envelope latest = id.isEmpty() ? envelope : envelope.withDevice(id);
      changes.put(index, latest);
      bytes += changes.size() > 1 ? latest.bytes() + ENVELOPE_OVERHEAD_BYTES : 0;
      limit.requireTotal(bytes);
    }
  }

  /** The device's id in the record; empty if the route names no field or the field has none. */
  static String deviceId(JsonSlice record, String path) {
    JsonSlice field = path.isEmpty() ? null : AlternateReadings.asWritten(record, path);
    if (field == null || field.length() > MAX_DEVICE_BYTES) {
      return "";
    }
    return field.isString() || field.isNumber() ? field.text() : "";
  }
}
