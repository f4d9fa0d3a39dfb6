package io.headwater.system.rig.sink;

import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The Zerobus stand-in, and its faults. */
public final class ZerobusSink implements Sink {
  private static final String ROTATION = "Time is up. Error Code: 6002, Error State: 0.";

  private final ZerobusStandIn standIn = ZerobusStandIn.start();
  private final boolean metered;

  public ZerobusSink(List<String> tables, Consumer<String> onRow) {
    this(tables, onRow, false);
  }

  public ZerobusSink(List<String> tables, Consumer<String> onRow, boolean metered) {
    this.metered = metered;
    tables.forEach(table -> standIn.table(table, Sink.columns()));
    standIn.ackDelay(Duration.ofMillis(20));
    standIn.onRow(row -> onRow.accept(row.json()));
  }

  @Override
  public String name() {
    return metered ? "metered" : type();
  }

  @Override
  public String type() {
    return "zerobus";
  }

  @Override
  public List<String> keys() {
    return List.of(
        "link: " + (metered ? "metered" : "fast"),
        "workspace_url: " + standIn.workspaceUrl(),
        "endpoint: " + standIn.endpoint(),
        "client_id: " + ZerobusStandIn.CLIENT_ID,
        "client_secret: " + ZerobusStandIn.CLIENT_SECRET);
  }

  @Override
  public String unfitRecord() {
    return "{\"flags\":\"many\"}";
  }

  @Override
  public void addColumn(String table, String column) {
    standIn.table(table, Sink.columns() + ", " + column + " STRING");
  }

  @Override
  public void beginOutage(GatewayProcess gateway) {
    standIn.down();
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        onStreams("stream error", "other", GrpcStatus.INTERNAL, "Failed"),
        onStreams("server restart", "unreachable", GrpcStatus.UNAVAILABLE, "Restarting"),
        onStreams("throttled stream", "throttled", GrpcStatus.RESOURCE_EXHAUSTED, "Slow down"),
        onStreams("revoked grant", "table", GrpcStatus.PERMISSION_DENIED, "Revoked"),
        onStreams("rotation", "rotated", GrpcStatus.UNAVAILABLE, ROTATION),
        onOpens("missing table", "table", () -> standIn.refuseOpens(GrpcStatus.NOT_FOUND, "Gone")),
        onTokens("wrong credentials", "credentials", TokenAnswer.WRONG_CREDENTIALS),
        onTokens("throttled token", "throttled", TokenAnswer.THROTTLED),
        onTokens("captive portal", "intercepted", TokenAnswer.portal(200)),
        onOpens("hanging open", "timeout", standIn::hangOpens),
        new Fault("link down", "unreachable", standIn::down),
        new Fault("silent stream", "timeout", standIn::goSilent),
        new Fault(
            "frozen connection",
            "timeout",
            () -> {
              standIn.hangOpens();
              standIn.freezeConnections();
            }));
  }

  @Override
  public void holdAcks() {
    standIn.holdAcks();
  }

  @Override
  public void storeUnacknowledged(boolean store) {
    standIn.storeUnacknowledged(store);
  }

  @Override
  public void heal() {
    standIn.heal();
  }

  @Override
  public void close() {
    standIn.close();
  }

  private Fault onStreams(String name, String problem, GrpcStatus status, String message) {
    return new Fault(name, problem, () -> standIn.failStreamsAfter(0, status, message));
  }

  /** A metered destination asks for no token while it has one. */
  private Fault onTokens(String name, String problem, TokenAnswer answer) {
    return onOpens(
        name,
        problem,
        () -> {
          standIn.answerTokens(answer);
          if (metered) {
            standIn.expireTokens();
          }
        });
  }

  /** Also ends the open streams, so that there is an open to hit. */
  private Fault onOpens(String name, String problem, Runnable begin) {
    return new Fault(
        name,
        problem,
        () -> {
          begin.run();
          standIn.failStreams(GrpcStatus.INTERNAL, "Failed");
        });
  }
}
