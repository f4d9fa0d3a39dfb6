package io.headwater.system.rig.protocol;

import io.headwater.core.model.Protocol;
import io.headwater.core.net.PemFiles;
import io.opentelemetry.exporter.otlp.http.logs.OtlpHttpLogRecordExporter;
import io.opentelemetry.exporter.otlp.logs.OtlpGrpcLogRecordExporter;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.data.LogRecordData;
import io.opentelemetry.sdk.logs.export.LogRecordExporter;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.X509TrustManager;

/** OpenTelemetry's Java exporters, with no retries. A record is the body of one log record. */
final class OtlpSender implements ProtocolClient {
  /** The exporters log each failure that they return. A logger that nothing holds is forgotten. */
  private static final Logger EXPORTERS_LOG = Logger.getLogger("io.opentelemetry");

  static {
    EXPORTERS_LOG.setLevel(Level.OFF);
  }

  private final LogRecordExporter exporter;
  private final List<LogRecordData> emitted = new ArrayList<>();
  private final SdkLoggerProvider loggers =
      SdkLoggerProvider.builder()
          .addLogRecordProcessor((context, record) -> emitted.add(record.toLogRecordData()))
          .build();

  private OtlpSender(LogRecordExporter exporter) {
    this.exporter = exporter;
  }

  static ProtocolClient overGrpc(GatewayAddresses addresses, Login login, String table)
      throws IOException, GeneralSecurityException {
    var builder =
        OtlpGrpcLogRecordExporter.builder()
            .setEndpoint(addresses.url(Protocol.GRPC))
            .addHeader(TABLE_HEADER, table)
            .setHeaders(login::headers)
            .setRetryPolicy(null)
            .setTimeout(TIMEOUT);
    if (addresses.ca() != null) {
      builder.setSslContext(addresses.tls(login), trust(addresses));
    }
    return new OtlpSender(builder.build());
  }

  static ProtocolClient overHttp(GatewayAddresses addresses, Login login, String table)
      throws IOException, GeneralSecurityException {
    var builder =
        OtlpHttpLogRecordExporter.builder()
            .setEndpoint(addresses.url(Protocol.HTTP) + "/v1/logs")
            .addHeader(TABLE_HEADER, table)
            .setHeaders(login::headers)
            .setRetryPolicy(null)
            .setTimeout(TIMEOUT);
    if (addresses.ca() != null) {
      builder.setSslContext(addresses.tls(login), trust(addresses));
    }
    return new OtlpSender(builder.build());
  }

  @Override
  public CompletableFuture<?> send(String json) {
    loggers.get("test").logRecordBuilder().setBody(json).emit();
    CompletableResultCode result = exporter.export(List.of(emitted.remove(0)));
    CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    result.whenComplete(
        () -> {
          if (result.isSuccess()) {
            acknowledged.complete(null);
          } else {
            acknowledged.completeExceptionally(
                Objects.requireNonNullElseGet(
                    result.getFailureThrowable(), IllegalStateException::new));
          }
        });
    return acknowledged;
  }

  @Override
  public void close() {
    exporter.shutdown();
  }

  private static X509TrustManager trust(GatewayAddresses addresses) throws IOException {
    return (X509TrustManager) PemFiles.trust(addresses.ca()).getTrustManagers()[0];
  }
}
