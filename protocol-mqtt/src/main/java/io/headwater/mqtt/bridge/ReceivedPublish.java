package io.headwater.mqtt.bridge;

import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.mqtt.packet.PacketFormat;
import org.jspecify.annotations.Nullable;

/**
 * One PUBLISH from the broker.
 *
 * @param flags the low four bits of its first byte
 * @param subscriptionId the one subscription that it names, or 0 if it names none or several
 * @param unstorable why it can never be stored, in which case the message has only its topic and
 *     the start of its payload
 */
record ReceivedPublish(
    int flags, int packetId, int subscriptionId, Message message, @Nullable Refusal unstorable) {
  private static final int MESSAGE_OVERHEAD_BYTES = 200;
  private static final int HEADER_OVERHEAD_BYTES = 100;

  int qos() {
    return PacketFormat.qos(flags);
  }

  /** Whether it is an old value, sent because of a SUBSCRIBE, and for the first time. */
  boolean isRetained() {
    return (flags & 0b1001) == 1;
  }

  String topic() {
    return message.source();
  }

  long memoryBytes() {
    long bytes = MESSAGE_OVERHEAD_BYTES + 2L * topic().length() + message.payload().length;
    for (Header header : message.headers()) {
      bytes += HEADER_OVERHEAD_BYTES + 2L * header.name().length() + header.value().length;
    }
    return bytes;
  }
}
