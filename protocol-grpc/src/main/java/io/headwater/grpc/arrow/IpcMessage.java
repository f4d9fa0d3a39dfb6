package io.headwater.grpc.arrow;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MetadataVersion;

/** Opens the FlatBuffers header of an Arrow message. */
final class IpcMessage {
  /** Reads what it needs from a header. */
  interface Reader<T> {
    T read(Message message) throws Refusal;
  }

  private IpcMessage() {}

  /** FlatBuffers checks nothing, so a wrong offset shows only as a read outside the buffer. */
  static <T> T read(ProtoView header, Reader<T> reader) throws Refusal {
    try {
      Message message = Message.getRootAsMessage(bufferOf(header));
      if (message.version() != MetadataVersion.V4 && message.version() != MetadataVersion.V5) {
        throw undecodable("the message is not in version 4 or 5 of Arrow's format");
      }
      return reader.read(message);
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw undecodable("the message's data_header is not an Arrow IPC message, or is cut short");
    }
  }

  static ByteBuffer bufferOf(ProtoView bytes) {
    return ByteBuffer.wrap(bytes.bytes())
        .slice(bytes.offset(), bytes.length())
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
