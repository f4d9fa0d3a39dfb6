package io.headwater.kafka.batch;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * What a request holds for one partition: a record batch (format 2), or a message set (formats 0
 * and 1). The accessors of a record batch's header are valid once {@link #check} has passed.
 */
public record PartitionBatch(String topic, int partition, ByteBuffer bytes) {
  static final int CODEC_MASK = 0x07;

  private static final int LENGTH_AT = 8;
  private static final int FORMAT_AT = 16;
  private static final int CRC_AT = 17;
  private static final int ATTRIBUTES_AT = 21;
  private static final int PRODUCER_AT = 43;
  private static final int EPOCH_AT = 51;
  private static final int SEQUENCE_AT = 53;
  private static final int COUNT_AT = 57;
  private static final int RECORDS_AT = 61;
  private static final int TRANSACTIONAL_OR_CONTROL = 0x30;

  boolean isMessageSet() {
    return bytes.limit() > FORMAT_AT && (bytes.get(FORMAT_AT) == 0 || bytes.get(FORMAT_AT) == 1);
  }

  /** Any message of a message set may be compressed. */
  public boolean mayBeCompressed() {
    return isMessageSet() || (bytes.limit() >= RECORDS_AT && codec() != 0);
  }

  /** Checks a record batch's header and CRC. A message set is checked as it is read. */
  public void check() throws BatchRefusal {
    if (isMessageSet()) {
      return;
    }
    if (bytes.limit() < RECORDS_AT
        || bytes.get(FORMAT_AT) != 2
        || bytes.getInt(LENGTH_AT) != bytes.limit() - LENGTH_AT - Integer.BYTES) {
      throw BatchRefusal.invalid("a partition must hold exactly one record batch");
    }
    CRC32C crc = new CRC32C();
    crc.update(from(ATTRIBUTES_AT));
    if ((int) crc.getValue() != bytes.getInt(CRC_AT)) {
      throw BatchRefusal.corrupt();
    }
    if ((bytes.getShort(ATTRIBUTES_AT) & TRANSACTIONAL_OR_CONTROL) != 0) {
      throw BatchRefusal.transactional();
    }
    if (count() <= 0 || (isIdempotent() && (firstSequence() < 0 || epoch() < 0))) {
      throw BatchRefusal.invalid("the batch's count, epoch or sequence is out of range");
    }
  }

  public boolean isIdempotent() {
    return !isMessageSet() && producerId() >= 0;
  }

  public long producerId() {
    return bytes.getLong(PRODUCER_AT);
  }

  public short epoch() {
    return bytes.getShort(EPOCH_AT);
  }

  public int firstSequence() {
    return bytes.getInt(SEQUENCE_AT);
  }

  public int count() {
    return bytes.getInt(COUNT_AT);
  }

  int codec() {
    return bytes.getShort(ATTRIBUTES_AT) & CODEC_MASK;
  }

  ByteBuffer records() {
    return from(RECORDS_AT);
  }

  /** The messages to count if the batch is refused. It may be unchecked, so its claim is capped. */
  public int claimedCount() {
    if (isMessageSet() || bytes.limit() < RECORDS_AT) {
      return 1;
    }
    return Math.max(1, Math.min(count(), bytes.limit() * (codec() == 0 ? 1 : 16)));
  }

  private ByteBuffer from(int offset) {
    return bytes.slice(offset, bytes.limit() - offset);
  }
}
