/**
 * gRPC for the protocols that share the {@code grpc} listener, on Netty's HTTP/2 codec.
 *
 * <p>Every byte that arrives is charged to the byte budget at once, and flow-control credit for it
 * goes back only while the budget has room. A gRPC server library keeps half-received messages out
 * of sight, so it could not do this. The listener's event loop owns all connections and calls. One
 * worker thread unpacks and decodes messages.
 */
package io.headwater.grpc;
