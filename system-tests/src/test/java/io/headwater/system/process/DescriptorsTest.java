package io.headwater.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.json.Json;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Certificates;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Idle sockets, against the process's limit on open files and against the configured one. */
class DescriptorsTest {
  private static final String TABLE = "main.iot.readings";
  private static final String[] FEW_FILES = {"prlimit", "--nofile=1024"};

  @TempDir Path directory;

  private final List<SocketChannel> sockets = new ArrayList<>();

  @AfterEach
  void closeSockets() throws IOException {
    for (SocketChannel socket : sockets) {
      socket.close();
    }
  }

  @Test
  void idleSocketsOnEveryPortLeaveRoomForDeliveryTheStoreAndTheAdminPort() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "n BIGINT");
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn, "max_backoff: 200ms")
                    + "limits: {connect_timeout: 5m}\n")) {
      standIn.down();
      gateway.with(GatewayProcess.SHORT_LIVED).through(FEW_FILES).start();
      assertThat(gateway.program().output()).contains("allows fewer connections", "limit=1024");
      assertThat(gateway.post(TABLE, "{\"n\":1}").join().statusCode()).isEqualTo(200);

      for (Protocol protocol : Protocol.BUILT_IN) {
        connect(gateway.port(protocol), 500);
      }
      connect(gateway.adminUrl("").getPort(), 300);
      Await.until("most are closed", () -> open() < 800);
      standIn.up();

      Await.until("the record arrives", () -> standIn.rows(TABLE).size() == 1);
      assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);
      gateway.cli("queue", "verify").ok();
      assertThat(gateway.count("connections")).isGreaterThan(400);
      assertThat(gateway.program().output()).doesNotContain("Too many open files");
    }
  }

  @Test
  void socketsAreCountedBeforeTlsOnGrpcAndOnTheAdminPort() throws IOException {
    new Certificates(directory.resolve("tls")).issue("server");
    String tls = "tls: {cert: tls/server.pem, key: tls/server.key}";
    try (GatewayProcess gateway = new GatewayProcess(directory, "")) {
      int grpc = gateway.addListeners(tls).get(Protocol.GRPC);
      gateway.configure(GatewayProcess.LOCAL + "limits: {connections: 5, connect_timeout: 5m}\n");
      Files.writeString(
          gateway.configFile(),
          Files.readString(gateway.configFile()).replace("admin: {", "admin: {" + tls + ", "));
      gateway.with(GatewayProcess.SHORT_LIVED).through(FEW_FILES).start();

      connect(grpc, 50);
      Await.until("five are kept", () -> open() == 5);
      connect(gateway.adminUrl("").getPort(), 200);
      Await.until("the admin port keeps its share", () -> open() == 5 + 32);

      assertThat(
              Json.MAPPER
                  .readTree(gateway.cli("status", "--json").ok())
                  .path("connections")
                  .asInt())
          .isEqualTo(5);
    }
  }

  private void connect(int port, int count) throws IOException {
    for (int n = 0; n < count; n++) {
      SocketChannel socket =
          SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      sockets.add(socket);
      socket.configureBlocking(false);
    }
  }

  /** How many of the sockets the gateway has not closed. */
  private int open() throws IOException {
    ByteBuffer ignored = ByteBuffer.allocate(1024);
    for (SocketChannel socket : sockets) {
      try {
        if (socket.isOpen() && socket.read(ignored.clear()) < 0) {
          socket.close();
        }
      } catch (IOException reset) {
        socket.close();
      }
    }
    sockets.removeIf(socket -> !socket.isOpen());
    return sockets.size();
  }
}
