package io.headwater.system.outage;

import io.headwater.core.testing.Program;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PfxOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * TLS in front of a gRPC endpoint. At first its certificate is not yet valid, which is how a good
 * one looks to a machine whose clock is behind.
 */
final class TlsFront implements AutoCloseable {
  private static final String PASSWORD = "changeit";

  private final Vertx vertx = Vertx.vertx();
  private final NetClient client = vertx.createNetClient();
  private final Path directory;
  private final PfxOptions valid;
  private final NetServer server;

  TlsFront(Path directory, URI endpoint) throws IOException {
    this.directory = directory;
    valid = certificate("valid", "-1d");
    NetServerOptions options =
        new NetServerOptions()
            .setSsl(true)
            .setUseAlpn(true)
            .setKeyCertOptions(certificate("future", "+1y"));
    options.getSslOptions().setApplicationLayerProtocols(List.of("h2"));
    server =
        vertx
            .createNetServer(options)
            .connectHandler(socket -> relay(socket, endpoint))
            .listen(0, "127.0.0.1")
            .await();
  }

  String url() {
    return "https://127.0.0.1:" + server.actualPort();
  }

  /** A PEM file with both certificates. */
  Path trustedCertificates() {
    return directory.resolve("trusted.pem");
  }

  void showValidCertificate() {
    ServerSSLOptions options = new ServerSSLOptions().setKeyCertOptions(valid);
    options.setUseAlpn(true).setApplicationLayerProtocols(List.of("h2"));
    server.updateSSLOptions(options).await();
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void relay(NetSocket outer, URI endpoint) {
    outer.pause();
    client
        .connect(endpoint.getPort(), endpoint.getHost())
        .onSuccess(inner -> Future.all(outer.pipeTo(inner), inner.pipeTo(outer)))
        .onFailure(failure -> outer.close());
  }

  private PfxOptions certificate(String name, String startDate) throws IOException {
    String generate = "-genkeypair -keyalg EC -dname CN=%s -ext san=ip:127.0.0.1 -startdate %s";
    keytool(name, generate.formatted(name, startDate));
    Files.writeString(
        trustedCertificates(),
        keytool(name, "-exportcert -rfc"),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    return new PfxOptions().setPath(directory.resolve(name).toString()).setPassword(PASSWORD);
  }

  private String keytool(String store, String arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of(arguments.split(" ", -1)));
    command.addAll(List.of("-keystore", store, "-storepass", PASSWORD));
    return new Program(directory, Map.of(), "", command).finish().ok();
  }
}
