/**
 * The {@code grpc} listener, on vertx-grpc-server. A protocol is a {@link
 * io.headwater.grpc.server.GrpcService} on it.
 *
 * <p>The library routes calls, assembles messages and frames replies, but it bounds little. So
 * every byte passes a {@code MessageMeter} on its way to the library and is charged to the byte
 * budget at once, and flow-control credit goes back only while the budget has room. Messages leave
 * the library still compressed.
 *
 * <p>The listener's event loop owns all connections and calls. One worker thread unpacks and
 * decodes messages. A reply is sent only after the commit of its records.
 */
package io.headwater.grpc.server;
