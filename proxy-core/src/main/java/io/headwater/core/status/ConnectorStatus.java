package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a connector is doing. Its counts begin when it starts. */
public sealed interface ConnectorStatus permits BridgeStatus, SourceStatus {
  String name();

  State state();

  /** The latest problem, which is over if the state is {@code CONNECTED}; or empty. */
  String lastError();

  /** What to do about that problem, or empty. */
  String advice();

  /** Only {@code CONNECTED} is healthy. */
  enum State {
    /** The first attempt, or a subscription, is under way. */
    CONNECTING,
    CONNECTED,
    /** Connected, but a filter, a point or a node fails, or the broker keeps no session. */
    DEGRADED,
    /** The queue is full or failing, so messages wait at the peer, or are dropped. */
    BLOCKED,
    DISCONNECTED;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
