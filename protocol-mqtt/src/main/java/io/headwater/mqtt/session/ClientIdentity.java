package io.headwater.mqtt.session;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.mqtt.session.MemoryShares.Owner;
import org.jspecify.annotations.Nullable;

/**
 * Who is at the other end of a connection that has signed in.
 *
 * @param table the table that its CONNECT named
 * @param maySubscribeAtAll false if it may subscribe nowhere, whatever its principal allows
 * @param isBridge whether its CONNECT says that it is another broker
 */
public record ClientIdentity(
    String clientId,
    Principal principal,
    String address,
    @Nullable String table,
    boolean maySubscribeAtAll,
    boolean isBridge) {
  /** Separates a client's name from its client id. No client's name contains it. */
  private static final char SEPARATOR = '/';

  private static final int OBJECT_BYTES = 64;

  public static String clientOf(String sessionId) {
    return sessionId.substring(0, sessionId.indexOf(SEPARATOR));
  }

  public static String clientIdOf(String sessionId) {
    return sessionId.substring(sessionId.indexOf(SEPARATOR) + 1);
  }

  /** The id that HiveMQ knows. Two clients never share one, whatever client ids they choose. */
  public String sessionId() {
    return principal.name() + SEPARATOR + clientId;
  }

  /** Roughly the memory that this record holds after its connection has ended. */
  public long bytes() {
    return OBJECT_BYTES + 2L * (clientId.length() + (table == null ? 0 : table.length()));
  }

  public Owner owner() {
    return new Owner(principal.name(), principal.isAnonymous() ? address : "");
  }

  public Sender sender() {
    return new Sender(Protocol.MQTT, clientId).at(address).signedInAs(principal.name());
  }

  public Intake begin(Ingest ingest) {
    return ingest.begin(sender(), principal);
  }
}
