package io.headwater.core.model;

import io.headwater.core.disk.ByteWriter;

/**
 * Records that share one envelope and have consecutive ids.
 *
 * @param payloads each payload in turn, as {@link ByteWriter#sized} writes it
 */
public record RecordGroup(RecordId firstId, Envelope envelope, int count, byte[] payloads) {
  public static RecordGroup of(RecordId id, Envelope envelope, byte[] payload) {
    return new RecordGroup(
        id, envelope, 1, new ByteWriter(payload.length + 5).sized(payload).toArray());
  }
}
