package io.headwater.kafka;

import io.headwater.kafka.batch.PartitionBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.ByteUtils;

/**
 * A Produce request, versions 0 to 12. Its batches point into the frame.
 *
 * @param isOversized it is past the size limit, and its one batch is cut short
 */
record ParsedProduce(
    RequestHeader header,
    boolean isTransactional,
    short acks,
    boolean isOversized,
    List<PartitionBatch> batches) {
  private static final int FIRST_TRANSACTIONAL_VERSION = 3;
  private static final int FIRST_FLEXIBLE_VERSION = 9;

  /** Parses a request. Throws a RuntimeException if the bytes are malformed. */
  static ParsedProduce read(RequestHeader header, ByteBuffer bytes, boolean isOversized)
      throws BadRequest {
    Fields fields = new Fields(bytes, header.apiVersion() >= FIRST_FLEXIBLE_VERSION);
    boolean isTransactional =
        header.apiVersion() >= FIRST_TRANSACTIONAL_VERSION && !fields.text().isEmpty();
    short acks = bytes.getShort();
    bytes.getInt(); // The timeout: a sync cannot be called back, so the answer always waits for it.
    List<PartitionBatch> batches =
        isOversized ? readOnlyName(header, fields) : readBatches(header, fields);
    return new ParsedProduce(header, isTransactional, acks, isOversized, batches);
  }

  boolean isCompressed() {
    return batches.stream().anyMatch(PartitionBatch::mayBeCompressed);
  }

  private static List<PartitionBatch> readBatches(RequestHeader header, Fields fields)
      throws BadRequest {
    List<PartitionBatch> batches = new ArrayList<>(2);
    int topics = fields.count();
    requireFew(header, topics);
    for (; topics > 0; topics--) {
      String topic = fields.text();
      int partitions = fields.count();
      requireFew(header, (long) batches.size() + partitions);
      for (; partitions > 0; partitions--) {
        batches.add(
            new PartitionBatch(topic, fields.bytes().getInt(), fields.slice(fields.count())));
        fields.skipTags();
      }
      fields.skipTags();
    }
    fields.skipTags();
    if (fields.bytes().hasRemaining()) {
      throw new IllegalArgumentException("bytes follow the request");
    }
    return batches;
  }

  /** Reads an oversized request's one partition. With more, a refusal could not name them all. */
  private static List<PartitionBatch> readOnlyName(RequestHeader header, Fields fields)
      throws BadRequest {
    int topics = fields.count();
    String topic = fields.text();
    if (topics != 1 || fields.count() != 1) {
      throw new BadRequest(AdvertisedApi.nameOf(header) + " is past the size limit for a request");
    }
    int partition = fields.bytes().getInt();
    int kept = Math.min(fields.count(), fields.bytes().remaining());
    return List.of(new PartitionBatch(topic, partition, fields.slice(kept)));
  }

  private static void requireFew(RequestHeader header, long partitions) throws BadRequest {
    if (partitions > TopicMetadata.MAX_IN_REQUEST) {
      String tooMany = " names more than " + TopicMetadata.MAX_IN_REQUEST + " partitions";
      throw new BadRequest(AdvertisedApi.nameOf(header) + tooMany);
    }
  }

  /** The protocol's two encodings of lengths. A null reads as empty. */
  private record Fields(ByteBuffer bytes, boolean isFlexible) {
    /** Twice the longest valid topic. The reply repeats each name, so this bounds the reply too. */
    private static final int MAX_TEXT_BYTES = 512;

    int count() {
      return Math.max(0, isFlexible ? ByteUtils.readUnsignedVarint(bytes) - 1 : bytes.getInt());
    }

    String text() {
      int length = isFlexible ? count() : Math.max(0, bytes.getShort());
      if (length > MAX_TEXT_BYTES) {
        throw new IllegalArgumentException("a name is too long");
      }
      return Utils.utf8(slice(length));
    }

    ByteBuffer slice(int length) {
      ByteBuffer slice = bytes.slice(bytes.position(), length);
      bytes.position(bytes.position() + length);
      return slice;
    }

    void skipTags() {
      for (int tags = isFlexible ? ByteUtils.readUnsignedVarint(bytes) : 0; tags > 0; tags--) {
        ByteUtils.readUnsignedVarint(bytes);
        slice(ByteUtils.readUnsignedVarint(bytes));
      }
    }
  }
}
