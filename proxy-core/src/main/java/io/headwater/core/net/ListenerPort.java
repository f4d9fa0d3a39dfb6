package io.headwater.core.net;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Logins;

/**
 * One configured address of a listener, with what decides who may connect and write there.
 *
 * @param limiter shared by all listeners
 */
public record ListenerPort(
    Endpoint endpoint, Authenticator authenticator, ConnectionLimiter limiter) {
  public ListenerPort(Endpoint endpoint, Logins logins, ConnectionLimiter limiter) {
    this(endpoint, new Authenticator(logins, endpoint.signInRules()), limiter);
  }
}
