package io.headwater.opcua.session;

import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;

/**
 * What a source needs, beside its keys and its user, to take a session over on a new connection.
 *
 * @param nonce the server's latest, which serves once
 */
public record SessionTicket(NodeId token, ByteString nonce) {
  @Override
  public String toString() {
    return "SessionTicket";
  }
}
