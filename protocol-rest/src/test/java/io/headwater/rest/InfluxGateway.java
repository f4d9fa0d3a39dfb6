package io.headwater.rest;

import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.route.Router;
import io.headwater.core.source.SocketListener;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestQueue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** An HTTP listener that needs credentials, with routes for some of InfluxDB's sources. */
final class InfluxGateway extends TestGateway {
  static final String TOKEN = "Authorization: Token " + TestClients.PUMP_SECRET;

  private static final Router ROUTER =
      new Router(
          TestConfig.routes(
              "match: 'influx/site/locked', table: other.iot.locked",
              "match: 'influx/site/+', table: " + TABLE,
              "match: 'influx/latin/+', table: " + TABLE + ", charset: windows-1252",
              "match: 'influx/raw/+', table: " + TABLE + ", format: raw"),
          null);

  InfluxGateway(TestQueue store, Limits limits) throws IOException {
    super(store, ROUTER, limits);
    TestClients clients = new TestClients();
    clients.add(
        TestClients.client("narrow", List.of(TABLE), List.of("influx/site/cpu"), List.of()));
    deploy(
        new SocketListener(
            ingest(),
            clients.listenerPort(null, false, limits),
            new RestProtocol(new IdempotencyKeys(ingest(), 1), List.of(), TableSchemas.HIDDEN)));
  }

  /** The status and the body, with a space between. */
  String post(String url, byte[] body, String... headers) throws IOException {
    try (RawHttpClient client = new RawHttpClient(port())) {
      return client.write(RawHttpClient.head(url, body.length, headers)).write(body).reply();
    }
  }

  String post(String url, String body, String... headers) throws IOException {
    return post(url, body.getBytes(StandardCharsets.UTF_8), headers);
  }

  /** Each record's source and payload, with ' for ". */
  List<String> records() {
    return store().records(TABLE).stream().map(InfluxGateway::describe).toList();
  }

  /** Each dead letter's cause, source and payload. */
  List<String> letters() {
    return store().deadLetters().stream()
        .map(one -> one.cause() + " " + one.envelope().source() + " " + text(one.payload()))
        .toList();
  }

  private static String describe(QueuedRecord record) {
    return record.envelope().source() + " " + text(record.payload()).replace('"', '\'');
  }

  private static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
