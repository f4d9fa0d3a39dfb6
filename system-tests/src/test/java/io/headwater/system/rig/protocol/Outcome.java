package io.headwater.system.rig.protocol;

import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5MessageException;
import io.opentelemetry.exporter.internal.FailedExportException.GrpcExportException;
import io.opentelemetry.exporter.internal.FailedExportException.HttpExportException;
import io.vertx.grpc.common.GrpcStatus;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** What a client made of the gateway's answer, as one line with the protocol's own code. */
public final class Outcome {
  public static final String ACKNOWLEDGED = "acknowledged";

  private Outcome() {}

  /** Sends a record, and waits for the answer. */
  public static String of(ProtocolClient client, String json) {
    try {
      client.send(json).orTimeout(ProtocolClient.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
      return ACKNOWLEDGED;
    } catch (RuntimeException refused) {
      return of(refused);
    }
  }

  static String of(Throwable failure) {
    Throwable cause = failure.getCause();
    if (failure instanceof CompletionException || failure instanceof ExecutionException) {
      return of(cause);
    }
    return describe(failure).replace('\n', ' ') + (cause == null ? "" : "; " + of(cause));
  }

  private static String describe(Throwable failure) {
    if (failure instanceof Mqtt3ConnAckException refused) {
      return refused.getMqttMessage().toString();
    } else if (failure instanceof Mqtt5MessageException refused) {
      return refused.getMqttMessage().toString();
    } else if (failure instanceof GrpcExportException grpc && grpc.failedWithResponse()) {
      return "gRPC " + GrpcStatus.valueOf(grpc.getResponse().grpcStatusValue()).name();
    } else if (failure instanceof HttpExportException http && http.failedWithResponse()) {
      return "HTTP " + http.getResponse().statusCode();
    }
    return failure.getClass().getSimpleName() + ": " + failure.getMessage();
  }
}
