package io.headwater.kafka.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyError;

/** Turns one batch's records into an intake's messages. */
public final class PartitionBatchReader {
  public static final int MAX_HEADERS = 1000;

  /** The bytes that a record's key and headers may take beside the largest value. */
  private static final int RECORD_SLACK_BYTES = 64 * Sizes.KB;

  private static final int HEADER_OVERHEAD_BYTES = 96;
  private static final int MESSAGE_PREFIX_BYTES = Long.BYTES + Integer.BYTES;
  private static final byte[] EMPTY = {};

  private final PartitionBatch batch;
  private final Intake intake;
  private final DecodeAllowance allowance;
  private final int recordBytes;
  private List<Header> lastHeaders = List.of();

  public PartitionBatchReader(
      PartitionBatch batch, Intake intake, DecodeAllowance allowance, Limits limits) {
    this.batch = batch;
    this.intake = intake;
    this.allowance = allowance;
    this.recordBytes = limits.recordBytes();
  }

  /** Reads the batch. After a refusal the intake holds part of it, and must be dropped. */
  public void read() throws BatchRefusal {
    try {
      if (batch.isMessageSet()) {
        readMessageSet(new RecordInput(batch.bytes()), false);
      } else {
        readRecords();
      }
    } catch (IOException
        | BufferUnderflowException
        | KafkaException
        | IllegalArgumentException cause) {
      String detail = Objects.requireNonNullElse(cause.getMessage(), "they end too soon");
      throw BatchRefusal.invalid("the batch's records cannot be read: " + detail);
    } catch (LinkageError | SnappyError noLibrary) {
      throw new BatchRefusal(
          Errors.UNSUPPORTED_COMPRESSION_TYPE,
          "the gateway cannot load this codec's native library");
    }
  }

  private void readRecords() throws IOException, BatchRefusal {
    try (RecordInput input =
        batch.codec() == 0
            ? new RecordInput(batch.records())
            : new RecordInput(
                Decompressors.open(batch.codec(), batch.records(), false, allowance))) {
      for (int left = batch.count(); left > 0; left--) {
        readRecord(input);
      }
      if (input.hasMore()) {
        throw new IOException("there are more than its count says");
      }
    }
  }

  private void readRecord(RecordInput input) throws IOException, BatchRefusal {
    long end = checkedSize(input.readVarint()) + input.position();
    input.readByte(); // Attributes, which no version uses.
    input.readVarint(); // The timestamp.
    input.readVarint(); // The offset.
    byte[] key = readField(input, end);
    byte[] value = readField(input, end);
    long count = input.readVarint();
    if (count > MAX_HEADERS) {
      throw BatchRefusal.invalid("a record has more than " + MAX_HEADERS + " headers");
    }
    List<Header> headers = keyHeader(key);
    if (count > 0) {
      headers = new ArrayList<>(headers);
      for (; count > 0; count--) {
        String name = new String(orEmpty(readField(input, end)), UTF_8);
        headers.add(new Header(name, orEmpty(readField(input, end))));
      }
    }
    if (input.position() != end) {
      throw new IOException("a record is not as long as it says");
    }
    add(headers, orEmpty(value));
  }

  private static byte @Nullable [] readField(RecordInput input, long recordEnd)
      throws IOException, BatchRefusal {
    long length = input.readVarint();
    if (length > recordEnd - input.position()) {
      throw new IOException("a field is longer than its record");
    }
    return length < 0 ? null : input.readBytes((int) length);
  }

  /** In formats 0 and 1, a compressed message's value is a message set of plain ones. */
  private void readMessageSet(RecordInput input, boolean isInner) throws IOException, BatchRefusal {
    while (input.hasMore()) {
      int size = ByteBuffer.wrap(input.readBytes(MESSAGE_PREFIX_BYTES)).getInt(Long.BYTES);
      ByteBuffer message = ByteBuffer.wrap(input.readBytes(checkedSize(size)));
      int expectedCrc = message.getInt();
      CRC32 crc = new CRC32();
      crc.update(message.slice());
      if ((int) crc.getValue() != expectedCrc) {
        throw BatchRefusal.corrupt();
      }
      byte format = message.get();
      int codec = message.get() & PartitionBatch.CODEC_MASK;
      if (format > 0) {
        message.getLong(); // The timestamp.
      }
      byte[] key = readField(message);
      byte[] value = orEmpty(readField(message));
      if (codec == 0) {
        add(keyHeader(key), value);
      } else if (isInner) {
        throw new IOException("they are compressed twice");
      } else {
        try (RecordInput inner =
            new RecordInput(
                Decompressors.open(codec, ByteBuffer.wrap(value), format == 0, allowance))) {
          readMessageSet(inner, true);
        }
      }
    }
  }

  private static byte @Nullable [] readField(ByteBuffer message) throws IOException {
    int length = message.getInt();
    if (length < 0) {
      return null;
    }
    if (length > message.remaining()) {
      throw new IOException("a field is longer than its record");
    }
    byte[] field = new byte[length];
    message.get(field);
    return field;
  }

  private int checkedSize(long size) throws IOException, BatchRefusal {
    if (size < 0) {
      throw new IOException("a record has a negative length");
    }
    if (size > (long) recordBytes + RECORD_SLACK_BYTES) {
      throw BatchRefusal.tooLarge("a record", recordBytes);
    }
    return (int) size;
  }

  private void add(List<Header> headers, byte[] value) throws BatchRefusal {
    if (!headers.equals(lastHeaders)) {
      lastHeaders = headers;
      allowance.hold((long) headers.size() * HEADER_OVERHEAD_BYTES);
    }
    long before = intake.bytes();
    if (intake.add(new Message(batch.topic(), null, lastHeaders, value))
        instanceof Verdict.Refused refused) {
      throw BatchRefusal.of(refused.why());
    }
    allowance.hold(intake.bytes() - before);
  }

  private static List<Header> keyHeader(byte @Nullable [] key) {
    return key == null ? List.of() : List.of(new Header(Envelope.KEY_HEADER, key));
  }

  private static byte[] orEmpty(byte @Nullable [] bytes) {
    return bytes == null ? EMPTY : bytes;
  }
}
