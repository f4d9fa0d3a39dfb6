/**
 * The {@code grpc} listener, on vertx-grpc-server. A protocol is a {@code GrpcService} on it.
 *
 * <p>The library routes calls, assembles messages and frames replies, but it bounds little. So
 * every byte is charged to the byte budget on its way there, flow-control credit goes back only
 * while the budget has room, and messages leave the library still compressed. The listener's event
 * loop owns all connections and calls, and one worker thread unpacks and decodes messages. A reply
 * is sent only after the commit of its records.
 */
package io.headwater.grpc.server;
