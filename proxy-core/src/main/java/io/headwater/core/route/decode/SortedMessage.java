package io.headwater.core.route.decode;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of each record of one message.
 *
 * @param parts in an order that keeps each table's records as they were sent
 * @param skippedLines the lines of CSV that were taken for neither a header nor a row
 */
public record SortedMessage(
    List<Part> parts, List<Undecided> undecided, List<LeftOut> leftOut, int skippedLines) {
  /** Records that one route takes. Its filter may have left none. */
  public record Part(TableName table, Envelope envelope, DecodedMessage records) {}

  /**
   * A record for which a {@code where} has no answer.
   *
   * @param table that of the route whose {@code where} it is, if that has one
   */
  public record Undecided(
      @Nullable TableName table, Envelope envelope, byte[] record, String reason) {
    /** The letter names the table only if {@code isAllowed} accepts it. */
    public DeadLetter toDeadLetter(RecordId id, Predicate<TableName> isAllowed) {
      TableName named = table != null && isAllowed.test(table) ? table : null;
      return new DeadLetter(id, envelope, named, 0, record, DeadLetter.Cause.REJECTED, reason);
    }
  }

  /** Records of one device that a route ignores, or else that no route takes. */
  public record LeftOut(Envelope envelope, boolean isIgnored, int count) {}

  /** A message that goes to one table whole. */
  public static SortedMessage of(TableName table, Envelope envelope, DecodedMessage records) {
    return new SortedMessage(
        List.of(new Part(table, envelope, records)), List.of(), List.of(), records.skippedLines());
  }

  /** The number of records for tables. */
  public int count() {
    int count = 0;
    for (Part part : parts) {
      count += part.records().count();
    }
    return count;
  }

  /** The number of records that are filtered or ignored. */
  public int countLeftOut() {
    return parts.stream().mapToInt(part -> part.records().filtered()).sum()
        + leftOut.stream().mapToInt(LeftOut::count).sum();
  }

  /** The bytes that the records for tables add to the queue, roughly. */
  public long bytes() {
    long bytes = 0;
    for (Part part : parts) {
      bytes += part.records().bytes();
    }
    return bytes;
  }
}
