package io.headwater.system.rig.protocol;

import static io.headwater.grpc.arrow.ArrowBatches.values;

import io.headwater.core.arrow.FlightAck;
import io.headwater.core.arrow.FlightData;
import io.headwater.core.model.Protocol;
import io.headwater.grpc.arrow.ArrowBatches;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;

/**
 * An Arrow Flight stream on Vert.x's gRPC client, with batches that Arrow's library writes. The
 * SDK's own Arrow client needs a process to itself. A record is its {@code body}, as a ZSTD batch.
 */
public final class ArrowSender implements ProtocolClient {
  private static final Vertx VERTX = Vertx.vertx(new VertxOptions().setUseDaemonThread(true));
  private static final ArrowBatches BODIES =
      ArrowBatches.of(ArrowBatches.field("body", ArrowBatches.TEXT));
  private static final ServiceMethod<Buffer, Buffer> DO_PUT =
      ServiceMethod.client(
          ServiceName.create(FlightData.SERVICE),
          FlightData.METHOD,
          GrpcMessageEncoder.IDENTITY,
          GrpcMessageDecoder.IDENTITY);

  private final NavigableMap<Long, CompletableFuture<Void>> unanswered =
      new ConcurrentSkipListMap<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final GrpcClient client;
  private final GrpcClientRequest<Buffer, Buffer> call;
  private long nextOffset;
  private long sentRows;

  ArrowSender(GatewayAddresses addresses, Login login, String table) {
    this(addresses, login, table, BODIES);
  }

  public ArrowSender(GatewayAddresses addresses, Login login, String table, ArrowBatches schema) {
    client = GrpcClient.client(VERTX, options(addresses, login));
    SocketAddress server =
        SocketAddress.inetSocketAddress(addresses.port(Protocol.GRPC), GatewayAddresses.HOST);
    try {
      call = client.request(server, DO_PUT).toCompletionStage().toCompletableFuture().join();
    } catch (RuntimeException refused) {
      close();
      throw refused;
    }
    call.headers().set(TABLE_HEADER, table);
    login
        .headers()
        .forEach((name, value) -> call.headers().set(name.toLowerCase(Locale.ROOT), value));
    call.response().onSuccess(this::read).onFailure(ended::completeExceptionally);
    call.write(Buffer.buffer(schema.schema()));
  }

  @Override
  public CompletableFuture<?> send(String json) {
    List<Object> row = values(new JsonObject(json).getString("body"));
    return send(BODIES.batch(CodecType.ZSTD, List.of(row)), 1);
  }

  /** Succeeds once the batch's last row is acknowledged. */
  public CompletableFuture<?> send(ArrowBatches.Batch batch, int rows) {
    sentRows += rows;
    CompletableFuture<Void> ack = new CompletableFuture<>();
    unanswered.put(sentRows - 1, ack);
    ended.whenComplete((never, why) -> ack.completeExceptionally(why));
    if (!ack.isDone()) {
      call.write(Buffer.buffer(batch.at(nextOffset++)));
    }
    return ack;
  }

  @Override
  public void close() {
    ended.completeExceptionally(new IOException("closed"));
    client.close();
  }

  private void read(GrpcClientResponse<Buffer, Buffer> replies) {
    replies.handler(
        reply -> {
          Map<Long, CompletableFuture<Void>> done =
              unanswered.headMap(FlightAck.read(reply.getBytes()).rows());
          done.values().forEach(ack -> ack.complete(null));
          done.clear();
        });
    replies.exceptionHandler(ended::completeExceptionally);
    replies.endHandler(
        end -> ended.completeExceptionally(new IOException("gRPC " + replies.status().name())));
  }

  private static HttpClientOptions options(GatewayAddresses addresses, Login login) {
    HttpClientOptions options =
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false);
    if (addresses.ca() != null) {
      options.setSsl(true).setUseAlpn(true);
      options.setTrustOptions(new PemTrustOptions().addCertPath(addresses.ca().toString()));
    }
    if (login instanceof Login.Certificate own) {
      options.setKeyCertOptions(
          new PemKeyCertOptions()
              .setCertPath(own.cert().toString())
              .setKeyPath(own.key().toString()));
    }
    return options;
  }
}
