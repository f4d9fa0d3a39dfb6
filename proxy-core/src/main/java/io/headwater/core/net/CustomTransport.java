package io.headwater.core.net;

import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x's usual transport, for a subclass to change its sockets. Vert.x has no public way to do
 * that, so only this class names its implementation.
 */
abstract class CustomTransport extends NioTransport implements Transport {
  @Override
  public final String name() {
    return "nio";
  }

  @Override
  public final boolean available() {
    return true;
  }

  @Override
  public final @Nullable Throwable unavailabilityCause() {
    return null;
  }

  @Override
  public final NioTransport implementation() {
    return this;
  }
}
