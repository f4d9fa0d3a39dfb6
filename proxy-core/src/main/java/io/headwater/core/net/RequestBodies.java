package io.headwater.core.net;

import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.http.HttpServerRequestInternal;
import io.vertx.core.internal.http.HttpServerRequestWrapper;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** Lets a listener stand between a request's body and a Vert.x library that would buffer it. */
public final class RequestBodies {
  private RequestBodies() {}

  /**
   * Gives a request to a library, but keeps its body back.
   *
   * @return the handler that the library set for the body, which the caller must feed
   */
  public static Handler<Buffer> withhold(
      HttpServerRequest request, Handler<HttpServerRequest> library) {
    AtomicReference<Handler<Buffer>> bodyHandler = new AtomicReference<>();
    library.handle(
        new HttpServerRequestWrapper((HttpServerRequestInternal) request) {
          @Override
          public HttpServerRequest handler(Handler<Buffer> handler) {
            bodyHandler.set(handler);
            return this;
          }
        });
    return Objects.requireNonNull(bodyHandler.get(), "the library reads no body");
  }
}
