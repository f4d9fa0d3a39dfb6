package io.headwater.system.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.storage.Certificates;
import io.headwater.system.standin.ZerobusStandIn;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A stand-in's two ports behind TLS with a private CA, and an HTTP proxy that leads only to them.
 */
final class LoopbackProxy implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  final Certificates certificates;
  final String workspace;
  final String endpoint;

  private final Vertx vertx = Vertx.vertx();
  private final NetClient client = vertx.createNetClient();
  private final HttpServer proxy;
  private final List<String> tunnels = new CopyOnWriteArrayList<>();
  private volatile String login;
  private volatile String forbidden;

  LoopbackProxy(Path directory, ZerobusStandIn standIn) throws IOException {
    certificates = new Certificates(directory);
    Certificates.Pair pair = certificates.issue("cloud");
    workspace = front(pair, "http/1.1", standIn.workspaceUrl());
    endpoint = front(pair, "h2", standIn.endpoint());
    proxy = vertx.createHttpServer().requestHandler(this::tunnel).listen(0, HOST).await();
  }

  String address() {
    return HOST + ":" + proxy.actualPort();
  }

  /** The targets of the tunnels so far. */
  List<String> tunnels() {
    return tunnels;
  }

  void requireLogin(String userAndPassword) {
    login = "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  void forbid(String target) {
    forbidden = target;
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void tunnel(HttpServerRequest request) {
    String target = request.uri();
    if (login != null && !login.equals(request.getHeader("Proxy-Authorization"))) {
      request
          .response()
          .setStatusCode(407)
          .putHeader("Proxy-Authenticate", "Basic realm=\"site\"")
          .end();
    } else if (!List.of(workspace, endpoint).contains(target) || target.equals(forbidden)) {
      request.response().setStatusCode(403).end();
    } else {
      tunnels.add(target);
      request.toNetSocket().onSuccess(outer -> relay(outer, URI.create("//" + target).getPort()));
    }
  }

  private String front(Certificates.Pair pair, String protocol, URI behind) {
    NetServerOptions options =
        new NetServerOptions()
            .setSsl(true)
            .setUseAlpn(true)
            .setKeyCertOptions(
                new PemKeyCertOptions()
                    .setCertPath(pair.cert().toString())
                    .setKeyPath(pair.key().toString()));
    options.getSslOptions().setApplicationLayerProtocols(List.of(protocol));
    return HOST
        + ":"
        + vertx
            .createNetServer(options)
            .connectHandler(outer -> relay(outer, behind.getPort()))
            .listen(0, HOST)
            .await()
            .actualPort();
  }

  private void relay(NetSocket outer, int port) {
    outer.pause();
    client
        .connect(port, HOST)
        .onSuccess(inner -> Future.all(outer.pipeTo(inner), inner.pipeTo(outer)))
        .onFailure(failure -> outer.close());
  }
}
