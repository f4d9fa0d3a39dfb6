package io.headwater.opcua.session;

import io.headwater.opcua.config.OpcUaSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.UaServiceFaultException;
import org.eclipse.milo.opcua.stack.core.encoding.EncodingContext;
import org.eclipse.milo.opcua.stack.core.types.UaRequestMessageType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.CloseSessionRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CloseSessionResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.RequestHeader;
import org.eclipse.milo.opcua.stack.core.util.Lists;
import org.jspecify.annotations.Nullable;

/** A session that is signed in, on one connection. One thread uses it. */
public final class Session implements AutoCloseable {
  /** Decodes the standard's own types. */
  public static final EncodingContext ENCODING = SecureChannel.ENCODING;

  // Milo's class of such constants would load some 15,000 of them.
  private static final NodeId NAMESPACE_ARRAY = new NodeId(0, 2255);
  private static final NodeId START_TIME = new NodeId(0, 2257);
  private static final NodeId MAX_NODES_PER_READ = new NodeId(0, 11705);
  private static final NodeId MAX_NODES_PER_BROWSE = new NodeId(0, 11710);
  private static final NodeId MAX_ITEMS_PER_CALL = new NodeId(0, 11714);

  private static final int MAX_RESUME_TRIES = 3;
  private static final Duration BRIEF_LIFETIME = Duration.ofMinutes(1);

  private final Batcher reads = new Batcher(500);
  private final Batcher browses = new Batcher(50);
  private final Batcher itemCalls = new Batcher(500);
  private final SecureChannel channel;
  private final EndpointDescription endpoint;
  private final Duration timeout;
  private final SessionTicket ticket;
  private final boolean isResumed;

  private Session(
      SecureChannel channel,
      EndpointDescription endpoint,
      Duration timeout,
      SessionTicket ticket,
      boolean isResumed) {
    this.channel = channel;
    this.endpoint = endpoint;
    this.timeout = timeout;
    this.ticket = ticket;
    this.isResumed = isResumed;
  }

  /** A session for a command. It leaves a running gateway's session alone. */
  public static Session openBriefly(OpcUaSettings settings) throws UaException, IOException {
    Session session = open(settings, new Handshake(settings), BRIEF_LIFETIME);
    try {
      session.readLimits();
      return session;
    } catch (UaException e) {
      session.close();
      throw e;
    }
  }

  /**
   * Takes over the session of a ticket if the server allows that, or else opens one. A server that
   * has no security gives no subscription to another session, and a small one has few sessions.
   */
  public static Session resumeOrOpen(OpcUaSettings settings, @Nullable SessionTicket earlier)
      throws UaException, IOException {
    Handshake handshake = new Handshake(settings);
    for (int tries = 0; earlier != null && tries < MAX_RESUME_TRIES; tries++) {
      SecureChannel channel = handshake.connect();
      try {
        SessionTicket ticket = handshake.activate(channel, earlier);
        return new Session(channel, handshake.endpoint(), settings.timeout(), ticket, true);
      } catch (UaException e) {
        channel.close();
        // Any other failure may be the link's, though some servers refuse by disconnecting.
        if (e instanceof UaServiceFaultException) {
          break;
        }
      }
    }
    return open(settings, handshake, settings.lifetime());
  }

  private static Session open(OpcUaSettings settings, Handshake handshake, Duration lifetime)
      throws UaException, IOException {
    SecureChannel channel = handshake.connect();
    SessionTicket ticket = null;
    try {
      ticket = handshake.create(channel, lifetime);
      ticket = handshake.activate(channel, ticket);
      return new Session(channel, handshake.endpoint(), settings.timeout(), ticket, false);
    } catch (UaException | RuntimeException e) {
      if (ticket != null) {
        // Otherwise, retries with a wrong password would use up the server's sessions.
        end(channel, ticket, settings.timeout());
      }
      channel.close();
      throw e;
    }
  }

  public SessionTicket ticket() {
    return ticket;
  }

  public boolean isResumed() {
    return isResumed;
  }

  /** The channel's security, in words. */
  public String security() {
    return Endpoints.describe(endpoint);
  }

  /** Reads how many operations the server takes in a request, and keeps to that from now on. */
  public void readLimits() throws UaException {
    reads.limitTo(readOne(MAX_NODES_PER_READ));
    browses.limitTo(readOne(MAX_NODES_PER_BROWSE));
    itemCalls.limitTo(readOne(MAX_ITEMS_PER_CALL));
  }

  public Batcher browses() {
    return browses;
  }

  public Batcher itemCalls() {
    return itemCalls;
  }

  public NamespaceTable readNamespaces() throws UaException {
    NamespaceTable table = new NamespaceTable();
    if (readOne(NAMESPACE_ARRAY) instanceof String[] uris) {
      // By index, since adding them in turn would shift all that follow a blank or a repeat.
      for (int index = 1; index < Math.min(uris.length, UShort.MAX_VALUE); index++) {
        if (uris[index] != null && table.getIndex(uris[index]) == null) {
          table.set(index, uris[index]);
        }
      }
    }
    return table;
  }

  /** When the server started, in its own units, or 0 if it does not say. */
  public long readStartTime() throws UaException {
    return readOne(START_TIME) instanceof DateTime start ? start.utcTime() : 0;
  }

  /** Reads an attribute of each node. Only what {@code keep} makes of a value is held. */
  public <T> List<T> read(List<NodeId> nodes, AttributeId attribute, Function<DataValue, T> keep)
      throws UaException {
    return reads.run(nodes, batch -> readAtOnce(batch, attribute).stream().map(keep).toList());
  }

  public <R> R call(Class<R> reply, Function<RequestHeader, UaRequestMessageType> request)
      throws UaException {
    return call(timeout, reply, request);
  }

  public <R> R call(
      Duration wait, Class<R> reply, Function<RequestHeader, UaRequestMessageType> request)
      throws UaException {
    return channel.call(ticket.token(), wait, reply, request);
  }

  /** Decodes the server's own types, whose definitions it reads as it meets them. */
  public EncodingContext newTypeReader() throws UaException {
    return ServerTypes.encoding(endpoint, channel, ticket, timeout, readNamespaces());
  }

  /** Disconnects, and leaves the session and its subscriptions on the server. */
  public void leave() {
    channel.close();
  }

  /** Ends the session. */
  @Override
  public void close() {
    end(channel, ticket, timeout);
    channel.close();
  }

  public static ReadValueId attributeOf(NodeId node, AttributeId attribute) {
    return new ReadValueId(node, attribute.uid(), null, QualifiedName.NULL_VALUE);
  }

  private @Nullable Object readOne(NodeId node) throws UaException {
    return read(List.of(node), AttributeId.Value, DataValue::value).get(0).value();
  }

  private List<DataValue> readAtOnce(List<NodeId> nodes, AttributeId attribute) throws UaException {
    ReadValueId[] wanted =
        nodes.stream().map(node -> attributeOf(node, attribute)).toArray(ReadValueId[]::new);
    try {
      ReadResponse reply =
          call(
              ReadResponse.class,
              header -> new ReadRequest(header, 0.0, TimestampsToReturn.Neither, wanted));
      return Lists.ofNullable(reply.getResults());
    } catch (UaException e) {
      if (nodes.size() == 1 && Batcher.isTooLarge(e)) {
        return List.of(new DataValue(StatusCodes.Bad_EncodingLimitsExceeded));
      }
      throw e;
    }
  }

  private static void end(SecureChannel channel, SessionTicket ticket, Duration timeout) {
    try {
      channel.call(
          ticket.token(),
          timeout,
          CloseSessionResponse.class,
          header -> new CloseSessionRequest(header, true));
    } catch (UaException unanswered) {
      // The server ends the session when its time is up.
    }
  }
}
