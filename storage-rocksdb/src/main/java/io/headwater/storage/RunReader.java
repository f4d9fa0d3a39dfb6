package io.headwater.storage;

import io.headwater.core.model.ByteReader;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.util.function.Predicate;

/** Reads, once, the run that a {@link RunWriter} built. */
final class RunReader {
  private final ByteReader in;
  private final TableName table;
  private final SequenceRange range;

  RunReader(byte[] value) throws DamagedValueException {
    in = Frame.RUN.unwrap(value);
    table = new TableName(in.text());
    long first = in.varint();
    range = new SequenceRange(first, first + in.varint() - 1);
  }

  TableName table() {
    return table;
  }

  SequenceRange range() {
    return range;
  }

  /**
   * Hands over the records from a sequence on.
   *
   * @return false if the taker returned false, which stops it
   */
  boolean readFrom(long fromSequence, Predicate<QueuedRecord> taker) {
    EnvelopeReader envelopes = new EnvelopeReader(in);
    long sequence = range.first();
    while (in.hasMore()) {
      EnvelopeReader.Entry group = envelopes.read();
      for (int i = 0; i < group.count(); i++, sequence++) {
        if (sequence < fromSequence) {
          in.skipSized();
        } else if (!taker.test(
            new QueuedRecord(sequence, group.firstId().plus(i), group.envelope(), in.sized()))) {
          return false;
        }
      }
    }
    return true;
  }
}
