package io.headwater.system.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A newcomer's way: raw rows in the local destination, a suggestion, and then typed rows. */
class SuggestTest {
  private static final String UPLINK =
      "{'end_device_ids':{'device_id':'%s','application_ids':{'application_id':'farm'}},'received_at':'2026-03-04T07:15:09.123456789Z','uplink_message':{'f_cnt':7,'decoded_payload':{'temperature':%s},'rx_metadata':[{'rssi':-87}]}}";
  private static final List<List<String>> MESSAGES =
      List.of(
          List.of(
              "tele/porch/SENSOR",
              "{'Time':'2026-03-04T07:15:09','AM2301':{'Temperature':18,'Humidity':nan},'TempUnit':'C'}"),
          List.of(
              "tele/pump/SENSOR",
              "{'Time':'2026-03-04T07:15:10','ENERGY':{'TotalStartTime':'2025-01-01T10:00:00','Power':63}}"),
          List.of("tele/porch/LWT", "Online"),
          List.of(
              "shellyplus1pm-a8/events/rpc",
              "{'src':'shellyplus1pm-a8','method':'NotifyStatus','params':{'ts':1772608509.42,'switch:0':{'apower':63.2,'output':true,'aenergy':{'by_minute':[1.5,0]}}}}"),
          List.of("shellies/plug-1/relay/0/power", "63.18"),
          List.of(
              "zigbee2mqtt/kitchen",
              "{'temperature':21,'linkquality':120,'last_seen':1772608509000,'update':{'state':'idle'}}"),
          List.of(
              "zigbee2mqtt/floor1/door",
              "{'contact':false,'linkquality':80,'update':null,'device':'sensor'}"),
          List.of("attic/sensor/temperature/state", "21"),
          List.of("cellar/sensor/humidity/state", "nan"),
          List.of("attic/switch/fan/state", "ON"),
          List.of("lorawan", UPLINK.formatted("field-1", "4")),
          List.of("lorawan", UPLINK.formatted("field-2", "5.5")),
          List.of(
              "plant/north/m1",
              "{'Temp':1,'temp':2,'2nd':'007','hw_id':'x','n':18446744073709551615}"),
          List.of("plant/south/m2", "{'Temp':1,'temp':2,'2nd':'008','hw_id':'y','n':1}"),
          List.of("sheet", "tank;level\na;1,5"),
          List.of("senml", "[{'bn':'tank7:','bt':1772608500,'n':'level','u':'m','v':1.82}]"));

  @TempDir Path directory;

  @Test
  void theSuggestionDeliversItsOwnSamples() throws IOException {
    String suggested = suggestFromRawRows();
    String routes = suggested.substring(0, suggested.indexOf("-- For the"));
    assertThat(routes)
        .contains(
            "tele/{device}/SENSOR",
            "{device}/events/rpc",
            "zigbee2mqtt/{device...}",
            "{device}/sensor/{sensor}/state",
            "plant/{level_2}/{device}",
            "time_unit: ms",
            "device: end_device_ids.device_id",
            "format: csv",
            "format: senml");

    try (ZerobusStandIn standIn = ZerobusStandIn.start();
        GatewayProcess gateway =
            new GatewayProcess(
                directory.resolve("cloud"), GatewayProcess.zerobus(standIn) + routes)) {
      // The rescue column gets no tag here, or it would hide a wrong type.
      Pattern.compile("CREATE TABLE (\\S+) \\((.*?)\n\\);", Pattern.DOTALL)
          .matcher(suggested)
          .results()
          .forEach(
              create ->
                  standIn.table(
                      create.group(1).replace("`", ""), create.group(2).replaceAll("--.*", "")));
      send(gateway.with(GatewayProcess.SHORT_LIVED).start(), MESSAGES);
      send(gateway, List.of(List.of("zigbee2mqtt/new", "{'temperature':21.5}")));
      gateway.awaitDrained();
      assertThat(gateway.count("dead_letters")).as(suggested).isZero();
      assertThat(gateway.count("delivered")).isEqualTo(MESSAGES.size() + 1);
      assertThat(standIn.rows("main.iot.tele_sensor").get(0).json())
          .contains(
              "\"time\":1772604909000000", "\"am2301_temperature\":18", "\"device\":\"porch\"");
      assertThat(standIn.rows("main.iot.events_rpc").get(0).json())
          .contains("\"params_ts\":1772608509420000");
      assertThat(standIn.rows("main.iot.lorawan").get(1).json())
          .contains("\"hw_device\":\"field-2\"");
      assertThat(standIn.rows("main.iot.plant").get(0).json())
          .contains(
              "\"temp\":1,\"temp_2\":2,\"field_2nd\":\"007\",\"sent_hw_id\":\"x\"",
              "18446744073709551615");
    }
  }

  @Test
  void queuedRecordsDeadLettersAndFilesAreSamples() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table("main.iot.old", "a DOUBLE");
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn) + "routes: [{match: old, table: main.iot.old}]")) {
      send(
          gateway.with(GatewayProcess.SHORT_LIVED).start(),
          List.of(
              List.of("old", "{'B':{'c':true}}"),
              List.of("main.iot.missing", "{'d':'2026-03-04'}")));
      Await.until("one is a dead letter", () -> gateway.count("dead_letters") == 1);
      assertThat(gateway.cli("table", "suggest").ok())
          .contains(
              "it replaces the route",
              "`b_c` BOOLEAN",
              "`d` DATE",
              "GRANT SELECT, MODIFY ON TABLE `main`.`iot`.`missing` TO `"
                  + ZerobusStandIn.CLIENT_ID);
      assertThat(gateway.count("queued")).isOne();
      assertThat(gateway.cli("status").ok())
          .containsPattern("main.iot.old +ok ")
          .containsOnlyOnce("ADD COLUMN")
          .contains("ALTER TABLE main.iot.old ADD COLUMN hw_id STRING;");
      gateway.cli("queue", "export", "backlog.jsonl").ok();
      gateway.stop();
      assertThat(gateway.cli("table", "suggest", "--table", "*.old").ok())
          .contains("b_c")
          .doesNotContain("missing");
      assertThat(
              gateway
                  .cli(
                      "table",
                      "suggest",
                      "--file",
                      "backlog.jsonl",
                      "--for",
                      "bigquery",
                      "--only",
                      "sql")
                  .ok())
          .contains("CREATE TABLE `main.iot.missing`", "`hw_sequence` INT64")
          .doesNotContain("routes:");
    }
  }

  private String suggestFromRawRows() throws IOException {
    try (GatewayProcess gateway =
        new GatewayProcess(
            directory.resolve("local"),
            GatewayProcess.LOCAL + "unrouted_table: local.default.messages")) {
      send(gateway.with(GatewayProcess.SHORT_LIVED).start(), MESSAGES);
      gateway.awaitDrained();
      Program.Result result =
          gateway.cli("table", "suggest", "--for", "zerobus", "--time-zone", "Europe/Berlin");
      assertThat(result.err()).isEmpty();
      gateway.stop();
      assertThat(gateway.cli("table", "suggest", "--source", "tele/*").ok())
          .contains("tele/{device}/LWT", "needs no CREATE TABLE")
          .doesNotContain("zigbee");
      return result.ok();
    }
  }

  private static void send(GatewayProcess gateway, List<List<String>> messages) {
    for (List<String> message : messages) {
      HttpResponse<String> reply =
          gateway.post(message.get(0), message.get(1).replace('\'', '"')).join();
      assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    }
  }
}
