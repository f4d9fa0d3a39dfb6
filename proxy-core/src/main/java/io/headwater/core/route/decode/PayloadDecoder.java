package io.headwater.core.route.decode;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.FormatState;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.json.JsonSplitter;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.RouteTarget;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Checks a payload and splits it into records, as its format and route say. Thread-safe. */
public final class PayloadDecoder {
  private final DecodeLimit limits;

  public PayloadDecoder(int maxRecordBytes, int maxRequestBytes, int maxDepth) {
    this.limits = new DecodeLimit(maxRecordBytes, maxRequestBytes, maxDepth, 0);
  }

  /** Finds all the records in a message as it was sent, or refuses it whole. */
  public DecodedMessage decode(
      byte[] payload, Envelope envelope, ReadRules rules, FormatState state) throws Refusal {
    DecodeLimit limit = limits.forPayload(payload.length);
    ContentType type = ContentType.of(envelope.headers());
    PayloadRecords records =
        rules.format().decode(new Payload(payload, envelope, type, rules.options(), limit, state));
    return select(records, envelope, rules, limit);
  }

  /** Applies a route to a record that was decoded before, whatever its format was. */
  public DecodedMessage reread(byte[] record, Envelope envelope, ReadRules rules) throws Refusal {
    DecodeLimit limit = limits.forPayload(record.length);
    PayloadRecords records =
        envelope.routing().format().isRaw()
            ? RawFormat.whole(record, limit)
            : new JsonSplitter(limit)
                .split(AlternateReadings.applyDecimalMark(record, rules.options().decimalMark()));
    return select(records, envelope, rules, limit);
  }

  /**
   * Gives each of a payload's records to the route that takes it.
   *
   * @param sent the message's envelope, with the records' format, before a route named its device
   */
  public SortedMessage sort(
      DecodedMessage all,
      RouteTarget.Conditional routes,
      Envelope sent,
      int payloadBytes,
      @Nullable SortObserver observer)
      throws Refusal {
    return new RecordSorter(routes.branches(), sent, limits.forPayload(payloadBytes), observer)
        .sort(all);
  }

  /** Checks that bytes are one record, exactly as the queue would hold it. */
  public void requireRecord(Format format, byte[] record) throws Refusal {
    PayloadRecords records =
        format.isRaw() ? RawFormat.whole(record, limits) : new JsonSplitter(limits).split(record);
    if (records.count() != 1 || !records.anyMatch(JsonSlice.of(record)::hasSameBytes)) {
      throw Refusal.undecodable("the payload is not exactly one JSON object");
    }
  }

  private static DecodedMessage select(
      PayloadRecords found, Envelope envelope, ReadRules rules, DecodeLimit limit) throws Refusal {
    String path = rules.splitPath();
    try {
      if (path.isEmpty() || envelope.routing().format().isRaw()) {
        return new DecodedMessage(found, envelope, rules, limit);
      }
      RecordBuffer split = new RecordBuffer(limit);
      split.addSkipped(found.skippedLines());
      found.forEach(
          (from, offset, length) -> split(new JsonSlice(from, offset, length), path, split));
      return new DecodedMessage(split, envelope, rules, limit);
    } catch (UncheckedIOException e) {
      throw Refusal.undecodable("not JSON", e.getMessage());
    }
  }

  /**
   * Makes a record of each element of a nested array: the parent, with that element in the array's
   * place. Splitting such a record again leaves it as it is.
   */
  static void split(JsonSlice parent, String path, RecordBuffer records) throws Refusal {
    JsonSlice array = parent.find(path);
    if (array == null || !array.isArray()) {
      records.add(parent);
      return;
    }
    int before = records.count();
    array.forEach(
        (index, element) -> {
          JsonSlice value = element.isArray() ? JsonObjectWriter.wrap(element) : element;
          records.add(parent.replace(array, value));
        });
    if (records.count() == before) {
      records.add(parent.replace(array, JsonSlice.of("{}")));
    }
  }
}
