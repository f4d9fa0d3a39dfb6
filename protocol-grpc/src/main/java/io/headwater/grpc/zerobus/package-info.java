/**
 * The two streams that Zerobus's SDKs speak, inbound. The gRPC listener's decode worker runs them.
 * Offsets must come in order. An Arrow batch is stored in pieces, and each ack counts rows. A batch
 * of JSON or protobuf is stored whole or not at all, and its stream has these messages:
 *
 * <pre>
 * request        one of 1 create stream, 2 record, 3 batch
 * create stream  1 table name, 3 DescriptorProto, 4 record type (1 protobuf, 2 JSON)
 * record         1 offset, and one of 2 protobuf, 3 JSON
 * batch          1 offset, and one of 2 {1 repeated protobuf}, 3 {1 repeated JSON}
 * response       one of 1 {1 stream id}, 2 {1 durable up to offset}, 3 close signal {1 Duration}
 * </pre>
 */
package io.headwater.grpc.zerobus;
