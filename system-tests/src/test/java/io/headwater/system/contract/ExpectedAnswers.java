package io.headwater.system.contract;

import static io.headwater.system.rig.protocol.Outcome.ACKNOWLEDGED;

import io.headwater.system.rig.protocol.ClientProtocol;
import org.assertj.core.api.SoftAssertions;

/** What each protocol's client must be told in each case, as patterns for its {@link Outcome}. */
record ExpectedAnswers(
    String mqtt3,
    String mqtt5,
    String http,
    String kafka,
    String otlpGrpc,
    String zerobus,
    String arrow) {
  private static final String CLOSED =
      "Server closed connection|Connection reset|Broken pipe|is not connected";

  static final ExpectedAnswers STORED =
      new ExpectedAnswers(
          ACKNOWLEDGED,
          ACKNOWLEDGED,
          ACKNOWLEDGED,
          ACKNOWLEDGED,
          ACKNOWLEDGED,
          ACKNOWLEDGED,
          ACKNOWLEDGED);
  static final ExpectedAnswers DISK_FAILING =
      new ExpectedAnswers(
          CLOSED,
          "SERVER_BUSY",
          "HTTP 503",
          "KafkaStorageException",
          "UNAVAILABLE",
          "status: Unavailable",
          "UNAVAILABLE");
  static final ExpectedAnswers FULL =
      new ExpectedAnswers(
          CLOSED,
          "QUOTA_EXCEEDED",
          "HTTP 503",
          "KafkaStorageException",
          "UNAVAILABLE",
          "ResourceExhausted",
          "RESOURCE_EXHAUSTED");
  static final ExpectedAnswers TOO_LARGE =
      new ExpectedAnswers(
          CLOSED,
          "PACKET_TOO_LARGE|packet size",
          "HTTP 413",
          "RecordTooLargeException",
          "RESOURCE_EXHAUSTED",
          "OutOfRange",
          "OUT_OF_RANGE");
  static final ExpectedAnswers FORBIDDEN =
      new ExpectedAnswers(
          CLOSED,
          "Disconnect.*NOT_AUTHORIZED",
          "HTTP 403",
          "TopicAuthorizationException",
          "PERMISSION_DENIED",
          "PermissionDenied|invalid_authorization_details",
          "PERMISSION_DENIED");
  static final ExpectedAnswers UNKNOWN =
      new ExpectedAnswers(
          "NOT_AUTHORIZED",
          "ConnAck.*NOT_AUTHORIZED",
          "HTTP 401",
          "(Topic|Cluster)AuthorizationException",
          "UNAUTHENTICATED",
          "invalid_client",
          "UNAUTHENTICATED");
  static final ExpectedAnswers WRONG =
      new ExpectedAnswers(
          "BAD_USER_NAME_OR_PASSWORD",
          "BAD_USER_NAME_OR_PASSWORD",
          "HTTP 401",
          "SaslAuthenticationException",
          "UNAUTHENTICATED",
          "invalid_client|Unauthenticated",
          "UNAUTHENTICATED");

  /** The next record of a client that was connected when it was removed. */
  static final ExpectedAnswers CUT_OFF =
      new ExpectedAnswers(
          CLOSED,
          CLOSED + "|NOT_AUTHORIZED",
          "HTTP 401",
          "SaslAuthenticationException|NetworkException",
          "UNAUTHENTICATED",
          "closed",
          "UNAUTHENTICATED");

  void check(SoftAssertions softly, String what, ClientProtocol protocol, String outcome) {
    softly.assertThat(outcome).as("%s: %s", protocol, what).containsPattern(of(protocol));
  }

  private String of(ClientProtocol protocol) {
    return switch (protocol) {
      case MQTT3, MQTT3_QOS2 -> mqtt3;
      case MQTT5, MQTT5_QOS2 -> mqtt5;
      case HTTP, OTLP_HTTP -> http;
      case KAFKA, KAFKA_IDEMPOTENT -> kafka;
      case OTLP_GRPC -> otlpGrpc;
      case ZEROBUS -> zerobus;
      case ZEROBUS_ARROW -> arrow;
      // A broker cannot be refused: the bridge waits while it cannot store, and counts its drops.
      case BRIDGE -> ACKNOWLEDGED;
    };
  }
}
