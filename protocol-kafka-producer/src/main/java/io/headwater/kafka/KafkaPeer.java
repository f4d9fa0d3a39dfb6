package io.headwater.kafka;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Principal;
import io.headwater.core.clock.LogThrottle;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.kafka.batch.BatchRefusal;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client at the other end of a connection. Its refusals go to the log and the device list. */
final class KafkaPeer {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaProtocol.class);

  private final String address;
  private final LogThrottle logThrottle;
  private final DeviceRegistry devices;
  private final KafkaSignIn signIn;
  private volatile String lastClientId = "";

  /** {@code session} gives null with no TLS. */
  KafkaPeer(
      String address,
      Supplier<@Nullable SSLSession> session,
      Authenticator authenticator,
      LogThrottle logThrottle,
      DeviceRegistry devices) {
    this.address = address;
    this.logThrottle = logThrottle;
    this.devices = devices;
    this.signIn = new KafkaSignIn(authenticator, session, address, this::closing);
  }

  static void logClose(LogThrottle throttle, String address, String reason) {
    if (throttle.allows(reason)) {
      LOG.warn("Closed a Kafka connection from {}: {}", address, Text.printable(reason));
    }
  }

  void onRequest(RequestHeader header) {
    lastClientId = header.clientId();
  }

  String address() {
    return address;
  }

  KafkaSignIn signIn() {
    return signIn;
  }

  /** Logs a refusal, and lists it under the device. Any thread may call it. */
  void refused(RequestHeader header, Errors error, String reason) {
    logRefusal(header, error, reason);
    listRefusal(header.clientId(), reason);
  }

  void refused(RequestHeader header, BatchRefusal refusal) {
    logRefusal(header, refusal.error(), refusal.reason());
    if (!refusal.isFromIntake()) {
      listRefusal(header.clientId(), refusal.reason());
    }
  }

  /** Reports why the connection is being closed. Any thread may call it. */
  void closing(String reason) {
    logClose(logThrottle, address, reason);
    listRefusal(lastClientId, reason);
  }

  void closing(Throwable cause) {
    closing(cause instanceof BadRequest ? String.valueOf(cause.getMessage()) : cause.toString());
  }

  private void logRefusal(RequestHeader header, Errors error, String reason) {
    String request = AdvertisedApi.nameOf(header);
    if (logThrottle.allows(request + error)) {
      String client = Text.quote(header.clientId());
      LOG.warn(
          "Refused Kafka {} from {} at {}: {}", request, client, address, Text.printable(reason));
    }
  }

  private void listRefusal(String clientId, String reason) {
    Principal principal = signIn.principal();
    // A sender that has not signed in must not make up devices where it may not write.
    boolean hasId = !clientId.isEmpty() && !signIn.needsSignIn();
    Sender sender = new Sender(Protocol.KAFKA, hasId ? clientId : address).at(address);
    if (principal == null) {
      devices.refused(sender, signIn.claimedClient(), reason);
    } else {
      devices.refused(sender.signedInAs(principal.name()), reason);
    }
  }
}
