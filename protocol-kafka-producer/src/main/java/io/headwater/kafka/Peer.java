package io.headwater.kafka;

import io.headwater.core.access.Credential;
import io.headwater.core.access.Principal;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.watch.Devices;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;

/** The other end of a connection. The log and the list of devices hear of its refusals. */
final class Peer {
  private final String address;
  private final RefusalLog log;
  private final Devices devices;
  private final SignIn signIn;

  Peer(
      String address,
      RefusalLog log,
      Devices devices,
      Function<Credential, CompletableFuture<Principal>> doorman,
      boolean isAnonymousListener) {
    this.address = address;
    this.log = log;
    this.devices = devices;
    this.signIn = new SignIn(doorman, isAnonymousListener, this::closing);
  }

  String address() {
    return address;
  }

  SignIn signIn() {
    return signIn;
  }

  /** Any thread may call it. */
  void refused(RequestHeader header, Errors error, String reason) {
    log.refused(address, header, error, reason);
    // A stranger must not be able to put refusals under a real device's name.
    note(signIn.principal() == null ? address : header.clientId(), reason);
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
    note(address, reason);
  }

  private void note(String device, String reason) {
    Principal principal = Objects.requireNonNullElse(signIn.principal(), Principal.ANONYMOUS);
    devices.refused(new Sender(Protocol.KAFKA, device).signedInAs(principal.name()), reason);
  }
}
