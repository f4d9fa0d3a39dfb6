package io.headwater.grpc.server;

import io.headwater.core.limits.Limits;
import io.headwater.core.net.RequestBodies;
import io.headwater.core.text.Text;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Binds the services' methods to a {@link GrpcServer}, and turns requests into its calls. */
final class CallRouter {
  private static final Pattern GRPC_TYPE = Pattern.compile("application/grpc(\\+proto)?(;.*)?");

  private final List<GrpcService> services;
  private final Map<String, GrpcService> serviceByPath = new HashMap<>();
  private final GrpcServer server;

  /** The call that was just routed. The server's handler sets it before {@code handle} returns. */
  private @Nullable GrpcServerRequest<Buffer, Buffer> justRouted;

  /** Why a request is not a gRPC call that this listener serves. */
  record InvalidCall(int httpStatus, GrpcStatus status, String reason) {}

  /**
   * A call of a service's method.
   *
   * @param deframer takes the request's body, and gives its messages to {@code call}
   */
  record Routed(
      GrpcService service, GrpcServerRequest<Buffer, Buffer> call, Handler<Buffer> deframer) {}

  CallRouter(Vertx vertx, List<GrpcService> services, Limits limits) {
    this.services = services;
    GrpcServerOptions options = new GrpcServerOptions().setMaxMessageSize(limits.requestBytes());
    this.server = GrpcServer.server(vertx, options);
    for (GrpcService service : services) {
      for (String path : service.methods()) {
        serviceByPath.put(path, service);
        server.callHandler(methodAt(path), call -> justRouted = call);
      }
    }
  }

  /**
   * Why a request is refused, or null if it may be routed. The library would refuse some of these
   * too, but with no reason for the sender and no count for the operator.
   */
  @Nullable InvalidCall check(HttpServerRequest request) {
    // A client that is not gRPC would take a 200 for success.
    if (request.headers().contains("origin")) {
      return new InvalidCall(403, GrpcStatus.PERMISSION_DENIED, "web pages may not write here");
    }
    if (!request.method().equals(HttpMethod.POST)
        || !GRPC_TYPE.matcher(Objects.toString(request.getHeader("content-type"), "")).matches()) {
      return new InvalidCall(
          415, GrpcStatus.INVALID_ARGUMENT, "this listener takes only application/grpc");
    }
    if (!serviceByPath.containsKey(request.uri())) {
      return new InvalidCall(200, GrpcStatus.UNIMPLEMENTED, whyUnsupported(request.uri()));
    }
    String encoding = Objects.toString(request.getHeader("grpc-encoding"), "identity");
    if (!encoding.equals("identity") && !encoding.equals("gzip")) {
      String reason = "compress with gzip, not " + Text.quote(encoding);
      return new InvalidCall(200, GrpcStatus.UNIMPLEMENTED, reason);
    }
    return null;
  }

  /** Routes a request that has passed {@link #check}. */
  Routed route(HttpServerRequest request) {
    // The library takes no parameters after the type. This also rules out its other protocols.
    request.headers().set("content-type", "application/grpc");
    Handler<Buffer> deframer = RequestBodies.withhold(request, server);
    GrpcServerRequest<Buffer, Buffer> call = Objects.requireNonNull(justRouted);
    justRouted = null;
    return new Routed(Objects.requireNonNull(serviceByPath.get(request.uri())), call, deframer);
  }

  private String whyUnsupported(String path) {
    return services.stream()
        .map(service -> service.whyUnsupported(path))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("the gateway has no method " + Text.quote(path));
  }

  private static ServiceMethod<Buffer, Buffer> methodAt(String path) {
    int slash = path.lastIndexOf('/');
    return ServiceMethod.server(
        ServiceName.create(path.substring(1, slash)),
        path.substring(slash + 1),
        GrpcMessageEncoder.IDENTITY,
        GrpcMessageDecoder.IDENTITY);
  }
}
