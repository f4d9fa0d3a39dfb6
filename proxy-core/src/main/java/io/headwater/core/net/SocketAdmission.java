package io.headwater.core.net;

import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/** Decides whether a new socket is served. The socket's event loop calls it before any read. */
@FunctionalInterface
public interface SocketAdmission {
  /** Returns null if it has closed the socket. */
  @Nullable AdmittedSocket admit(Channel channel);
}
