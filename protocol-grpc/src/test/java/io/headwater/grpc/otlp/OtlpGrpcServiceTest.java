package io.headwater.grpc.otlp;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.source.SocketListener;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.grpc.server.GrpcProtocol;
import io.headwater.grpc.zerobus.RawCall;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtlpGrpcServiceTest {
  @ParameterizedTest
  @CsvSource({
    "'', 3 the call ended without a whole message",
    "0000000000, '0 '",
    "00000000000000000000, 3 Export takes one message",
    "00000000017b, '3 the message is not protobuf, or is cut short'"
  })
  void aCallIsOneProtobufMessage(String bodyInHex, String status) throws IOException {
    try (TestGateway gateway =
        new TestGateway(new MemoryFixture(), TestGateway.NO_ROUTES, Limits.DEFAULTS)) {
      gateway.deploy(
          new SocketListener(
              gateway.ingest(),
              new TestClients().listenerPort(null, true, Limits.DEFAULTS),
              new GrpcProtocol(
                  List.of(new OtlpGrpcService(gateway.ingest(), OtlpGateway.TABLES)))));
      var client = gateway.vertx().createHttpClient(RawCall.options());
      RawCall call = new RawCall(gateway, client, Signal.LOGS.method, "authorization", null);
      call.request.end(Buffer.buffer(HexFormat.of().parseHex(bodyInHex)));
      assertThat(call.status()).isEqualTo(status);
    }
  }
}
