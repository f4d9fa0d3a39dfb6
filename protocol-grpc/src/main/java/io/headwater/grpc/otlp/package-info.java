/**
 * OTLP over gRPC and HTTP. A request becomes one row for each span, log record or data point, in
 * one commit. JSON is first rewritten as protobuf, and protobuf is read in place by the field
 * numbers of opentelemetry-proto, so memory follows a request's size and not its shape. The decode
 * worker of the gRPC or the HTTP listener runs it.
 */
package io.headwater.grpc.otlp;
