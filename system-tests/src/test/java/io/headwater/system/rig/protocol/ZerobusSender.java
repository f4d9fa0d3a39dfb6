package io.headwater.system.rig.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.databricks.zerobus.AckCallback;
import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import com.sun.net.httpserver.HttpServer;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A stream of Databricks' SDK, with no recovery. The SDK has no setting for a CA or a certificate.
 * It takes a password to the gateway's token endpoint; a given token is served to it from here.
 */
final class ZerobusSender implements ProtocolClient, AckCallback {
  private final Map<Long, CompletableFuture<Void>> answers = new ConcurrentHashMap<>();
  private final @Nullable HttpServer tokens;
  private final ZerobusSdk sdk;
  private ZerobusJsonStream stream;

  ZerobusSender(GatewayAddresses addresses, Login login, String table) throws IOException {
    tokens = login instanceof Login.Token token ? serve(token) : null;
    sdk =
        new ZerobusSdk(
            addresses.url(Protocol.GRPC),
            tokens == null
                ? addresses.url(Protocol.HTTP)
                : "http://" + GatewayAddresses.HOST + ":" + tokens.getAddress().getPort());
    Login.Password password =
        login instanceof Login.Password given ? given : new Login.Password("", "");
    StreamConfigurationOptions options =
        StreamConfigurationOptions.builder()
            .setAckCallback(this)
            .setRecovery(false)
            .setRecoveryTimeoutMs((int) TIMEOUT.toMillis())
            .setFlushTimeoutMs(100)
            .build();
    try {
      // Not interruptible, since the SDK must not be closed while it opens a stream.
      stream = sdk.createJsonStream(table, password.name(), password.secret(), options).join();
    } catch (RuntimeException refused) {
      close();
      throw refused;
    }
  }

  @Override
  public CompletableFuture<?> send(String json) {
    try {
      long offset = stream.ingestRecordOffset(json);
      return answer(offset).whenComplete((done, failure) -> answers.remove(offset));
    } catch (ZerobusException ended) {
      return CompletableFuture.failedFuture(ended);
    }
  }

  @Override
  public void onAck(long offset) {
    answer(offset).complete(null);
  }

  @Override
  public void onError(long offset, String message) {
    answer(offset).completeExceptionally(new IOException(message));
  }

  @Override
  public void close() {
    try (sdk) {
      if (stream != null) {
        stream.close();
      }
    } catch (ZerobusException unflushed) {
      // Those records have no ack, which is all that a test asks.
    }
    if (tokens != null) {
      tokens.stop(0);
    }
  }

  /** An answer may come before the sender has its offset. */
  private CompletableFuture<Void> answer(long offset) {
    return answers.computeIfAbsent(offset, unused -> new CompletableFuture<>());
  }

  private static HttpServer serve(Login.Token token) throws IOException {
    byte[] reply =
        "{\"access_token\":\"%s\",\"expires_in\":3600}".formatted(token.text()).getBytes(UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    server.start();
    return server;
  }
}
