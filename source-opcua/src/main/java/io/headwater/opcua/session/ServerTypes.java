package io.headwater.opcua.session;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfig;
import org.eclipse.milo.opcua.sdk.client.OpcUaSession;
import org.eclipse.milo.opcua.sdk.client.typetree.DataTypeManagerFactory;
import org.eclipse.milo.opcua.sdk.client.typetree.DataTypeTreeFactory;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.encoding.EncodingContext;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;

/**
 * Lends a session to Milo's client, which knows how to read a server's type definitions. That
 * client takes much memory, so it is made only for a source that has such a type.
 */
final class ServerTypes {
  private ServerTypes() {}

  static EncodingContext encoding(
      EndpointDescription endpoint,
      SecureChannel channel,
      SessionTicket ticket,
      Duration timeout,
      NamespaceTable namespaces)
      throws UaException {
    OpcUaClientConfig config =
        OpcUaClientConfig.builder()
            .setEndpoint(endpoint)
            .setEncodingLimits(SecureChannel.ENCODING.getEncodingLimits())
            .setRequestTimeout(uint(timeout.toMillis()))
            .build();
    OpcUaSession lent =
        new OpcUaSession(
            ticket.token(), NodeId.NULL_VALUE, "", 0, uint(0), ByteString.NULL_VALUE, null);
    OpcUaClient client =
        new OpcUaClient(config, channel.transport()) {
          @Override
          public CompletableFuture<OpcUaSession> getSessionAsync() {
            return CompletableFuture.completedFuture(lent);
          }
        };
    namespaces.update(uris -> uris.forEach(client.getNamespaceTable()::set));
    client.setDataTypeTreeFactory(DataTypeTreeFactory.lazy());
    client.setDynamicDataTypeManagerFactory(DataTypeManagerFactory.lazy());
    return client.getDynamicEncodingContext();
  }
}
