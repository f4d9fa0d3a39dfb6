package io.headwater.bigquery;

import com.google.api.gax.grpc.GrpcCallContext;
import io.grpc.CallOptions;
import io.grpc.ClientStreamTracer;
import io.grpc.Metadata;
import io.headwater.core.destination.CompressionEstimator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Sets the compression of one call's requests, and learns from gRPC how large they became. */
final class RequestCompression extends ClientStreamTracer.Factory {
  private static final double FIRST_SHARE = 0.7;
  private static final double FIRST_COMPRESSED_SHARE = 0.3;

  private final boolean compresses;
  private final CompressionEstimator share;

  /** The bytes of JSON in each request that gRPC has yet to frame. */
  private final Queue<Long> unframed = new ConcurrentLinkedQueue<>();

  RequestCompression(boolean compresses) {
    this.compresses = compresses;
    this.share = new CompressionEstimator(compresses ? FIRST_COMPRESSED_SHARE : FIRST_SHARE);
  }

  GrpcCallContext applyTo(GrpcCallContext call) {
    CallOptions options = call.getCallOptions().withStreamTracerFactory(this);
    return call.withCallOptions(compresses ? options.withCompression("gzip") : options);
  }

  /** Notes a request's size as JSON. Call it before each request is sent. */
  void sending(long rowBytes) {
    unframed.add(rowBytes);
  }

  double wireShare() {
    return share.ratio();
  }

  @Override
  public ClientStreamTracer newClientStreamTracer(
      ClientStreamTracer.StreamInfo info, Metadata headers) {
    return new ClientStreamTracer() {
      @Override
      public void outboundMessageSent(int number, long wireBytes, long uncompressedBytes) {
        share.measure(unframed.remove(), wireBytes);
      }
    };
  }
}
