package io.headwater.mqtt.packet;

import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.KEEP_ALIVE_TIMEOUT;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.MALFORMED_PACKET;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.NOT_AUTHORIZED;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.PACKET_TOO_LARGE;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.PROTOCOL_ERROR;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.QUOTA_EXCEEDED;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.RECEIVE_MAXIMUM_EXCEEDED;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.SERVER_BUSY;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.SERVER_SHUTTING_DOWN;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.SESSION_TAKEN_OVER;
import static com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode.UNSPECIFIED_ERROR;

import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Why a connection ends.
 *
 * @param disconnect what a version 5 client is told, if anything
 */
public record CloseReason(Cause cause, @Nullable DISCONNECT disconnect) {
  /** Decides what becomes of the will, and whether the client may still be sending. */
  public enum Cause {
    /** The client left, or stopped answering. */
    GONE,
    /** The client left or fell silent within a packet or a handshake. The operator must be told. */
    STALLED,
    /** The client sent something that it should not have. */
    REFUSED,
    /** The gateway is stopping or cannot store. The device is well, so its will is not stored. */
    GATEWAY
  }

  private static final int MAX_CAUSE_CHARS = 300;

  public static final CloseReason GONE = new CloseReason(Cause.GONE, null);
  public static final CloseReason SILENT =
      of(Cause.GONE, KEEP_ALIVE_TIMEOUT, "nothing arrived for 1.5 times the keep-alive");
  public static final CloseReason SILENT_IN_PACKET =
      of(
          Cause.STALLED,
          KEEP_ALIVE_TIMEOUT,
          "a packet was begun, and then nothing arrived for 1.5 times the keep-alive; check the"
              + " length that the packet claims");
  public static final CloseReason UNFINISHED_PACKET =
      stalled(
          "a packet was begun and not finished in time; check the length that it claims, or raise"
              + " limits.request_timeout");
  public static final CloseReason CLOSED_IN_PACKET =
      stalled(
          "the connection ended in the middle of a packet; check the link, and the length that the"
              + " packet claims");
  public static final CloseReason NOT_READING =
      stalled("the client does not read what it is sent, and the memory for that is spent");
  public static final CloseReason PRE_AUTH_MEMORY_FULL =
      stalled("connections that have not signed in are at their memory limit");
  public static final CloseReason TAKEN_OVER =
      of(Cause.GONE, SESSION_TAKEN_OVER, "another connection has the same client id");
  public static final CloseReason STOPPING =
      of(Cause.GATEWAY, SERVER_SHUTTING_DOWN, "the gateway is shutting down");
  public static final CloseReason DAMAGED_RECORD = malformed("a TLS record is damaged");
  public static final CloseReason NO_PACKET_TYPE =
      malformed("sent a packet of the reserved type 0; check the length of the packet before it");
  public static final CloseReason NOT_MQTT =
      refused(
          "the first packet is no CONNECT; check whether the sender and the listener agree on TLS"
              + " and WebSocket");
  public static final CloseReason REVOKED =
      of(Cause.REFUSED, NOT_AUTHORIZED, "the client was removed or changed");
  public static final CloseReason TOO_MANY_UNRELEASED =
      of(Cause.GATEWAY, RECEIVE_MAXIMUM_EXCEEDED, "too many QoS 2 messages wait for their PUBREL");

  public static CloseReason refused(String reason) {
    return of(Cause.REFUSED, PROTOCOL_ERROR, reason);
  }

  public static CloseReason malformed(String reason) {
    return of(Cause.REFUSED, MALFORMED_PACKET, reason);
  }

  public static CloseReason stalled(String reason) {
    return of(Cause.STALLED, UNSPECIFIED_ERROR, reason);
  }

  /** The reason for a cause from HiveMQ, such as "Sent a PUBLISH with an invalid QoS". */
  public static CloseReason byHiveMq(@Nullable Mqtt5DisconnectReasonCode code, String cause) {
    String reason = Text.shorten(cause.replaceFirst("^Sent ", "sent "), MAX_CAUSE_CHARS);
    return of(Cause.REFUSED, code == null ? PROTOCOL_ERROR : code, reason);
  }

  /** Whether the list of devices shows this reason as a refusal. */
  public boolean isRefusal() {
    return cause == Cause.REFUSED || cause == Cause.STALLED;
  }

  /** Whether the client has stopped sending. */
  public boolean isSilence() {
    return cause == Cause.GONE || cause == Cause.STALLED;
  }

  /** What the sender is told, if anything. */
  public @Nullable String reason() {
    return disconnect == null ? null : disconnect.getReasonString();
  }

  public static CloseReason tooLarge(Limits limits) {
    String reason = "a payload may have %s bytes, and the rest of a packet 128 KB";
    return of(Cause.REFUSED, PACKET_TOO_LARGE, reason.formatted(limits.recordBytes()));
  }

  public static CloseReason of(Refusal why) {
    return switch (why.kind()) {
      case FULL -> of(Cause.GATEWAY, QUOTA_EXCEEDED, why.reason());
      case UNAVAILABLE -> of(Cause.GATEWAY, SERVER_BUSY, why.reason());
      case TOO_LARGE -> of(Cause.REFUSED, PACKET_TOO_LARGE, why.reason());
      case UNAUTHENTICATED, FORBIDDEN -> of(Cause.REFUSED, NOT_AUTHORIZED, why.reason());
      case UNDECODABLE, NO_TABLE -> of(Cause.REFUSED, UNSPECIFIED_ERROR, why.reason());
    };
  }

  private static CloseReason of(Cause cause, Mqtt5DisconnectReasonCode code, String reason) {
    Mqtt5UserProperties none = Mqtt5UserProperties.NO_USER_PROPERTIES;
    long expiry = DISCONNECT.SESSION_EXPIRY_NOT_SET;
    return new CloseReason(cause, new DISCONNECT(code, Text.printable(reason), none, null, expiry));
  }
}
