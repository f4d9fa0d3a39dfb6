package io.headwater.mqtt;

import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode;
import io.headwater.core.ingest.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import org.jspecify.annotations.Nullable;

/**
 * Why a connection ends.
 *
 * @param farewell what a version 5 client is told, if anything
 */
record Ending(Cause cause, @Nullable DISCONNECT farewell) {
  /** Decides what becomes of the will, and whether the client may still be sending. */
  enum Cause {
    /** The client left, or stopped answering. */
    GONE,
    /** The client sent something that it should not have. */
    REFUSED,
    /** The gateway is stopping or cannot store. The device is well, so its will is no record. */
    GATEWAY
  }

  static final Ending GONE = new Ending(Cause.GONE, null);
  static final Ending SILENT =
      of(
          Cause.GONE,
          Mqtt5DisconnectReasonCode.KEEP_ALIVE_TIMEOUT,
          "nothing arrived for 1.5 times the keep-alive");
  static final Ending UNFINISHED_PACKET =
      of(
          Cause.GONE,
          Mqtt5DisconnectReasonCode.UNSPECIFIED_ERROR,
          "a packet was begun and not finished in time");
  static final Ending TAKEN_OVER =
      of(
          Cause.GONE,
          Mqtt5DisconnectReasonCode.SESSION_TAKEN_OVER,
          "another connection has the same client id");
  static final Ending STOPPING =
      of(
          Cause.GATEWAY,
          Mqtt5DisconnectReasonCode.SERVER_SHUTTING_DOWN,
          "the gateway is shutting down");
  static final Ending MALFORMED =
      of(Cause.REFUSED, Mqtt5DisconnectReasonCode.MALFORMED_PACKET, "a packet is malformed");
  static final Ending NOT_MQTT =
      refused(
          "the first packet is no CONNECT; check whether the sender and the listener agree on TLS"
              + " and WebSocket");
  static final Ending REVOKED =
      of(
          Cause.REFUSED,
          Mqtt5DisconnectReasonCode.NOT_AUTHORIZED,
          "the client was removed or changed");
  static final Ending RESERVED_TOPIC =
      of(
          Cause.REFUSED,
          Mqtt5DisconnectReasonCode.TOPIC_NAME_INVALID,
          "topics that start with $ are reserved");
  static final Ending TOO_MANY_UNRELEASED =
      of(
          Cause.GATEWAY,
          Mqtt5DisconnectReasonCode.RECEIVE_MAXIMUM_EXCEEDED,
          "too many QoS 2 messages wait for their PUBREL");

  /** For a fault below MQTT, in TLS or WebSocket. */
  static Ending refused(String reason) {
    return of(Cause.REFUSED, Mqtt5DisconnectReasonCode.PROTOCOL_ERROR, reason);
  }

  /** What the sender is told, if anything. */
  @Nullable String reason() {
    return farewell == null ? null : farewell.getReasonString();
  }

  static Ending tooLarge(Limits limits) {
    return of(
        Cause.REFUSED,
        Mqtt5DisconnectReasonCode.PACKET_TOO_LARGE,
        "a payload may have " + limits.recordBytes() + " bytes, and the rest of a packet 128 KB");
  }

  static Ending of(Refusal why) {
    return switch (why.kind()) {
      case FULL -> of(Cause.GATEWAY, Mqtt5DisconnectReasonCode.QUOTA_EXCEEDED, why.reason());
      case UNAVAILABLE -> of(Cause.GATEWAY, Mqtt5DisconnectReasonCode.SERVER_BUSY, why.reason());
      case TOO_LARGE -> of(Cause.REFUSED, Mqtt5DisconnectReasonCode.PACKET_TOO_LARGE, why.reason());
      case UNAUTHENTICATED, FORBIDDEN ->
          of(Cause.REFUSED, Mqtt5DisconnectReasonCode.NOT_AUTHORIZED, why.reason());
      case UNDECODABLE, NO_TABLE ->
          of(Cause.REFUSED, Mqtt5DisconnectReasonCode.UNSPECIFIED_ERROR, why.reason());
    };
  }

  private static Ending of(Cause cause, Mqtt5DisconnectReasonCode code, String reason) {
    return new Ending(
        cause,
        new DISCONNECT(
            code,
            Text.printable(reason),
            Mqtt5UserProperties.NO_USER_PROPERTIES,
            null,
            DISCONNECT.SESSION_EXPIRY_NOT_SET));
  }
}
