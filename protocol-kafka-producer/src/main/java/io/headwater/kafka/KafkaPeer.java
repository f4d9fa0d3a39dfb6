package io.headwater.kafka;

import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.kafka.batch.BatchRefusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;

/** The other end of a connection. The log and the list of devices hear of its refusals. */
final class KafkaPeer {
  private final String address;
  private final RefusalLog log;
  private final DeviceRegistry devices;
  private final KafkaSignIn signIn;

  private final boolean isAnonymousListener;
  private volatile String lastClientId = "";
  private volatile String claimedClient = "";

  KafkaPeer(
      String address,
      RefusalLog log,
      DeviceRegistry devices,
      Function<Credential, String> clientNamedBy,
      Function<Credential, CompletableFuture<Principal>> authenticator,
      boolean isAnonymousListener) {
    this.address = address;
    this.log = log;
    this.devices = devices;
    this.isAnonymousListener = isAnonymousListener;
    this.signIn =
        new KafkaSignIn(
            credential -> {
              claimedClient = clientNamedBy.apply(credential);
              return authenticator.apply(credential);
            },
            isAnonymousListener,
            this::closing);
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

  /** Any thread may call it. */
  void refused(RequestHeader header, Errors error, String reason) {
    log.refused(address, header, error, reason);
    note(header.clientId(), reason);
  }

  void refused(RequestHeader header, BatchRefusal refusal) {
    if (refusal.isFromIntake()) {
      log.refused(address, header, refusal.error(), refusal.reason());
    } else {
      refused(header, refusal.error(), refusal.reason());
    }
  }

  /** Tells why the connection is being closed. Any thread may call it. */
  void closing(String reason) {
    log.closed(address, reason);
    note(lastClientId, reason);
  }

  private void note(String clientId, String reason) {
    Principal principal = signIn.principal();
    // A stranger must not make up devices where it may not write.
    boolean hasId = !clientId.isEmpty() && (principal != null || isAnonymousListener);
    Sender sender = new Sender(Protocol.KAFKA, hasId ? clientId : address).at(address);
    if (principal == null) {
      devices.refused(sender, claimedClient, reason);
    } else {
      devices.refused(sender.signedInAs(principal.name()), reason);
    }
  }
}
