package io.headwater.kafka;

import io.headwater.core.model.Address;
import io.headwater.core.text.Sizes;
import io.headwater.kafka.batch.PartitionBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestHeader;

/** Stands in front of a listener and sees what clients really send. */
final class RecordingProxy implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx();
  private final NetClient client = vertx.createNetClient();
  private final Set<CompressionType> codecs = ConcurrentHashMap.newKeySet();
  private final int port;
  private volatile int listenerPort;

  RecordingProxy(KafkaGateway gateway) throws Exception {
    port =
        vertx
            .createNetServer()
            .connectHandler(this::relay)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    listenerPort = gateway.listen(new Address("127.0.0.1", 0), new Address("127.0.0.1", port));
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  List<String> codecs() {
    return codecs.stream().map(codec -> codec.name).toList();
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void relay(NetSocket sender) {
    RequestFramer framer = new RequestFramer(Sizes.MB, api -> true);
    sender.pause();
    client
        .connect(listenerPort, "127.0.0.1")
        .onSuccess(
            listener -> {
              listener.pipeTo(sender);
              sender.endHandler(end -> listener.close());
              sender.handler(
                  bytes -> {
                    inspect(framer, bytes);
                    listener.write(bytes);
                  });
              sender.resume();
            });
  }

  private void inspect(RequestFramer framer, Buffer bytes) {
    ByteBuf input = Unpooled.wrappedBuffer(bytes.getBytes());
    try {
      for (RequestFrame frame = framer.next(input); frame != null; frame = framer.next(input)) {
        ByteBuffer request = ByteBuffer.wrap(frame.bytes());
        RequestHeader header = RequestHeader.parse(request);
        if (header.apiKey() == ApiKeys.PRODUCE) {
          for (PartitionBatch batch : ParsedProduce.read(header, request, false).batches()) {
            MemoryRecords.readableRecords(batch.bytes())
                .batches()
                .forEach(one -> codecs.add(one.compressionType()));
          }
        }
      }
    } catch (BadRequest e) {
      throw new IllegalStateException(e);
    }
  }
}
