package io.headwater.opcua.row;

import io.headwater.opcua.session.BoundedDecoder;
import io.headwater.opcua.session.Session;
import java.util.HashSet;
import java.util.Set;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.encoding.EncodingContext;
import org.eclipse.milo.opcua.stack.core.types.UaStructuredType;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.jspecify.annotations.Nullable;

/** Decodes the structures of one session, by the definitions that the server gives. */
final class StructureDecoder {
  /** Past this many types in one session, further ones stay undecoded. */
  private static final int MAX_TYPES = 2000;

  private final Session session;
  private final Set<NodeId> types = new HashSet<>();
  private final Set<NodeId> failed = new HashSet<>();
  private @Nullable EncodingContext serverTypes;

  StructureDecoder(Session session) {
    this.session = session;
  }

  /** The structure, or null if it cannot be decoded. Throws only if the connection has failed. */
  @Nullable UaStructuredType decode(ExtensionObject encoded) throws UaException {
    NodeId type = encoded.getEncodingOrTypeId();
    if (types.size() == MAX_TYPES && !types.contains(type)) {
      return null;
    }
    types.add(type);
    try {
      return BoundedDecoder.decode(
          encoded, type.getNamespaceIndex().intValue() == 0 ? Session.ENCODING : own());
    } catch (RuntimeException undecodable) {
      if (failed.add(type)) {
        // Milo reports a broken link as a missing definition. This request tells them apart.
        session.readStartTime();
      }
      return null;
    }
  }

  private EncodingContext own() throws UaException {
    if (serverTypes == null) {
      serverTypes = session.newTypeReader();
    }
    return serverTypes;
  }
}
