package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Reads, once, the run that a {@link RunWriter} built, or one of format 1. */
public final class RunReader {
  private static final UUID NIL = new UUID(0, 0);
  private static final RecordId NO_ID = new RecordId(NIL, 0);
  private static final Receipt NO_RECEIPT = new Receipt(0, NIL, 0, Receipt.ClockState.UNKNOWN);
  private static final Envelope FREED =
      new Envelope(new Sender(Protocol.MQTT, ""), "", List.of(), Recipients.NOBODY, NO_RECEIPT);
  private static final byte[] NO_PAYLOAD = {};

  private final ByteReader in;
  private final long segment;
  private final TableName table;
  private final SequenceRange range;

  /** Takes a run's content in order, and returns false to stop. */
  @FunctionalInterface
  public interface Visitor {
    boolean stored(QueuedRecord record);

    /** Takes records whose space was freed. By default each is passed on with no destination. */
    default boolean freed(long first, long last) {
      for (long sequence = first; sequence <= last; sequence++) {
        if (!stored(new QueuedRecord(sequence, NO_ID, FREED, NO_PAYLOAD))) {
          return false;
        }
      }
      return true;
    }

    /** A visitor that passes on the stored records up to a sequence, and skips freed ones. */
    static Visitor upTo(long lastSequence, Consumer<QueuedRecord> take) {
      return new Visitor() {
        @Override
        public boolean stored(QueuedRecord record) {
          if (record.sequence() <= lastSequence) {
            take.accept(record);
          }
          return record.sequence() < lastSequence;
        }

        @Override
        public boolean freed(long first, long last) {
          return last < lastSequence;
        }
      };
    }
  }

  public RunReader(byte[] value) throws DamagedValueException {
    boolean isFormat1 = ValueFrame.FORMAT_1_RUN.marks(value);
    in = (isFormat1 ? ValueFrame.FORMAT_1_RUN : ValueFrame.RUN).unwrap(value);
    segment = isFormat1 ? 0 : in.varint();
    table = new TableName(in.text());
    long first = in.varint();
    range = new SequenceRange(first, first + in.varint() - 1);
  }

  /** The run's segment, or 0 in format 1, which has no segments. */
  public long segment() {
    return segment;
  }

  public TableName table() {
    return table;
  }

  public SequenceRange range() {
    return range;
  }

  public String family() {
    return segment == 0 ? ColumnFamily.format1(table) : ColumnFamily.RECORDS;
  }

  public byte[] key() {
    long last = range.last();
    return segment == 0 ? StoreKeys.number(last) : StoreKeys.run(segment, table, last);
  }

  /** Hands over the content from a sequence on. Returns false if the visitor stopped it. */
  public boolean read(long fromSequence, Visitor visitor) {
    EnvelopeReader envelopes = new EnvelopeReader(in);
    long sequence = range.first();
    while (in.hasMore()) {
      long changed = in.varint();
      if (changed == EnvelopeWriter.FREED) {
        long first = Math.max(sequence, fromSequence);
        sequence += in.varint();
        if (first < sequence && !visitor.freed(first, sequence - 1)) {
          return false;
        }
        continue;
      }
      EnvelopeReader.GroupHeader group = envelopes.read(changed);
      for (int i = 0; i < group.count(); i++, sequence++) {
        if (sequence < fromSequence) {
          in.skipSized();
        } else if (!visitor.stored(
            new QueuedRecord(sequence, group.firstId().plus(i), group.envelope(), in.sized()))) {
          return false;
        }
      }
    }
    return true;
  }
}
