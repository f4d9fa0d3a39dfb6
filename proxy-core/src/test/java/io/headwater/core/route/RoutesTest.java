package io.headwater.core.route;

import static io.headwater.core.testing.RouteFixture.TABLE;
import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.ShapedRow;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import io.headwater.core.watch.Omission;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          flatten: true, rename: {Time: measured_at} | {'Time':'07:15','AM2301':{'Temperature':18.60}} | {'measured_at':'07:15','am2301_temperature':18.60}
          flatten: true | {'params':{'ts':1772608509.42,'switch:0':{'apower':63.2}}} | {'params_ts':1772608509.42,'params_switch_0_apower':63.2}
          flatten: true | { 'Temp (°C)' : -0.0 , 'a' : [ {'B':1e400} ], 'e':{}, 's':'\\u00e9\\n' } | {'temp_c':-0.0,'a':[ {'B':1e400} ],'s':'\\u00e9\\n'}
          flatten: true, rename: {a_b: x, A.C: Y, D: e}, drop: [a_f, G] | {'A':{'B':1,'C':2,'F':3},'D':{'H':4},'G':{'I':5}} | {'x':1,'Y':2,'e_h':4}
          rename: {a.b: b, c.d: d}, drop: a.x | {'a':{'b':1,'x':2,'y':3},'c':{'d':4},'x':5} | {'b':1,'a':{'y':3},'d':4,'x':5}
          rename: {a: b, b: a} | {'a':1,'b':2} | {'b':1,'a':2}
          pick: a.b, keep: {r.1.x: x, k.l: k, no: none} | {'a':{'b':{'t':1}},'r':[0,{'x':2}],'k.l':3} | {'t':1,'x':2,'k':3}
          pick: a | {'a':7} | {'value':7}
          set: {n: 7, s: '7', z: 007, b: true} | {} | {'n':7,'s':'7','z':'007','b':true}
          split: false | [1,nan] {'a':1} | {'value':[1,null]} & {'a':1}
          split: r | {'id':1,'r':[{'t':1},{'t':2},3],'z':0} | {'id':1,'t':1,'z':0} & {'id':1,'t':2,'z':0} & {'id':1,'r':3,'z':0}
          split: d.r, rename: {t: u} | [{'d':{'r':[{'t':1}]}},{'id':2,'d':{'r':[]}},{'id':3}] | {'u':1} & {'id':2} & {'id':3}
          split: d.r, pick: d, flatten: true, filter: {d.r.t: 2} | {'d':{'S':0,'r':[{'t':1},{'t':2.0}]}} | {'s':0,'t':2.0}
          filter: {m: [a, b], x: '*'} | [{'m':'a','x':0},{'m':'c','x':0},{'m':'b','x':null},{'x':1}] | {'m':'a','x':0}
          filter: {ok: True} | [{'ok':true},{'ok':'TRUE'},{'ok':false},{'ok':1}] | {'ok':true} & {'ok':'TRUE'}
          filter: {s: off} | [{'s':false},{'s':'OFF'},{'s':'ON'}] | {'s':false} & {'s':'OFF'}
          filter: {e: ~} | [{'e':null},{'t':1},{'e':0}] | {'e':null} & {'t':1}
          filter: {n: [1.0, 0x10]} | [{'n':1},{'n':'1.00'},{'n':16},{'n':'x'}] | {'n':1} & {'n':'1.00'} & {'n':16}
          filter: {v: ['1.10', 007, !literal '*']} | [{'v':'1.1'},{'v':'1.10'},{'v':'7'},{'v':'*'}] | {'v':'1.10'} & {'v':'*'}
          drop: pin | {'PIN':1,'a':{'Pin':2,'spin':3},'b':{'pin':4},'c':[ {'pin':5},6 ],'d':[ 7 ]} | {'a':{'spin':3},'c':[{},6],'d':[ 7 ]}
          drop: [u.pin, u.1.x, '0'] | {'pin':1,'s':{'u':[{'pin':2,'x':3},{'x':4,'y':5}]}} | {'pin':1,'s':{'u':[{'x':3},{'y':5}]}}
          drop: [.id, .u.x] | {'ID':1,'s':{'id':2,'u':{'x':3}},'u':[{'x':4}]} | {'s':{'id':2,'u':{'x':3}},'u':[{}]}
          pick: d, drop: [d, d.x, .id], keep: {id: k} | {'id':0,'d':{'d':1,'x':2,'id':3,'t':4}} | {'t':4,'k':0}
          drop: rx, keep: {rx.0.rssi: rssi} | {'rx':[{'rssi':1,'x':2}]} | {'rssi':1}
          flatten: true, drop: [u_pin, P-] | {'u':[{'PIN':1,'n':2}],'P-':3,'P+':4} | {'u':[{'n':2}],'p':4}
          """)
  void shapesAsTheRouteSays(String keys, String payload, String rows) throws Exception {
    fixture.route(keys);
    fixture.send("in", json(payload));
    assertThat(fixture.rows()).containsExactly(rows.split(" & ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          flatten: true | {'a':{'b':1},'a_b':1} | the field 'a.b' and the field 'a_b' both give the column 'a_b'
          rename: {a: b} | {'a':1,'b':2} | the field 'a' and the field 'b' both
          split: r | {'t':1,'r':[{'t':2}]} | the field 't' and the field 'r.t' both
          set: {a: 2} | {'a':1} | the field 'a' and the constant 'a' both
          pick: a.b | {'a':1} | the route picks 'a.b', which the record lacks
          """)
  void losesNoFieldSilently(String keys, String payload, String reason) throws Exception {
    fixture.route(keys);
    fixture.send("in", json(payload));
    assertThatThrownBy(fixture::rows)
        .isInstanceOf(UnfitException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void boundsWhatFlatteningRepeats() throws Exception {
    fixture.route("flatten: true");
    fixture.send("in", json("{'" + "k".repeat(1000) + "':{'a':1}}"));
    fixture.send(
        "in",
        IntStream.range(0, 10_001)
            .mapToObj(i -> json("'k" + i + "':0"))
            .collect(Collectors.joining(",", "{", "}")));
    assertThatThrownBy(() -> fixture.shaper.shape(fixture.records().get(0)))
        .hasMessageContaining("more than 1000 characters");
    assertThatThrownBy(() -> fixture.shaper.shape(fixture.records().get(1)))
        .hasMessageContaining("more than 10000 columns");
  }

  @Test
  void capturesGiveColumnsTheTableAndTheDevice() throws Exception {
    fixture.routes("{match: 'z/{kind}/{device...}', table: 'main.iot.{kind}', drop: ['{kind}']}");
    fixture.send("z/rows/hall/lamp \"1\"", "{}");
    fixture.send("z/rows/a", json("{'device':'a'}"));

    assertThat(fixture.rows()).containsExactly("{'device':'hall/lamp \\'1\\''}", "{'device':'a'}");
    assertThat(devices()).containsExactly("hall/lamp \"1\"", "a");
    assertThat(RouteFixture.reason(fixture.send("z/a.b/c", "{}")))
        .contains("the table name 'main.iot.a.b', which is not of the form");
    assertThat(RouteFixture.reason(fixture.send("z/rows", "{}"))).contains("no table for 'z/rows'");
  }

  @Test
  void takesTheDeviceFromAFieldOrTheConnection() throws Exception {
    fixture.route("device: ids.id, filter: {t: '*'}");
    fixture.send(
        "in", json("[{'t':1,'ids':{'id':'a'}},{'ids':{'id':'b'}},{'t':1,'ids':{'id':7}},{'t':1}]"));
    assertThat(fixture.send("in", "{}")).isInstanceOf(Verdict.Ignored.class);
    assertThat(fixture.ingest.devices().omissions().total(Omission.FILTERED)).isEqualTo(2);
    fixture.routes("{match: '{device}', table: main.iot.rows, device: ':connection'}");
    fixture.send("c", "{}");

    assertThat(devices()).containsExactly("a", "7", "client-1", "client-1");
  }

  @Test
  void makesColumnsOfHeadersThatAreText() throws Exception {
    fixture.route("headers: {':key': machine, Site: site, absent: absent}");
    fixture.send("in", "{}", Header.of(Envelope.KEY_HEADER, "007"), Header.of("site", "Köln"));
    assertThat(fixture.rows()).containsExactly("{'machine':'007','site':'Köln'}");
    fixture.send("in", "{}", new Header("site", new byte[] {-1}));
    assertThatThrownBy(fixture::rows).hasMessage("the header 'site' is not UTF-8");
  }

  @Test
  void passesOnARowThatNeedsNoChangeAndTheRulesForFitting() throws Exception {
    fixture.route(
        "time_field: t, time_unit: ms, time_pattern: dd/MM/yyyy, time_zone: europe/berlin,"
            + " drop_unknown: true, system_columns: [hw_id]");
    fixture.send("in", "{ }");
    QueuedRecord record = fixture.records().get(0);
    ShapedRow shaped = fixture.shaper.shape(record);

    assertThat(shaped.row().json()).isSameAs(record.payload());
    assertThat(shaped.rules())
        .isEqualTo(
            new FitRules(
                true,
                new TimeRules(
                    "t",
                    EpochUnit.MILLISECONDS,
                    TimePattern.of("dd/MM/yyyy"),
                    ZoneId.of("Europe/Berlin")),
                true,
                Set.of(SystemColumn.HW_ID)));
    fixture.route("flatten: true, rename: {Time: At}, time_field: Time");
    assertThat(fixture.shaper.shape(record).rules().time().field()).isEqualTo("At");
  }

  @Test
  void aCorrectedRouteHelpsTheBacklogAndARemovedOneKeepsItsShape() throws Exception {
    fixture.route("rename: {a: wrong}");
    fixture.send("in", json("{'a':1,'r':[{'B':2,'x':0}]}"), Header.of("h", "v"));
    String keys =
        "split: r, rename: {a: right}, flatten: true, drop: x, keep: {a: k}, set: {c: 'é'},"
            + " headers: {h: h}, time_zone: UTC, time_unit: s, system_columns: hw_id";
    fixture.route(keys);
    fixture.send("in", json("{'a':1,'r':[{'B':2,'x':0}]}"));
    List<String> rows =
        List.of(
            "{'right':1,'r':[{'B':2}],'k':1,'h':'v','c':'é'}", "{'right':1,'b':2,'k':1,'c':'é'}");
    assertThat(fixture.rows()).isEqualTo(rows);
    FitRules rules = fixture.shaper.shape(fixture.records().get(0)).rules();

    fixture.store.restart();
    fixture.routes("{match: 'in/#', ignore: true}");
    assertThat(fixture.rows()).isEqualTo(rows);
    assertThat(fixture.shaper.shape(fixture.records().get(0)).rules()).isEqualTo(rules);
  }

  @Test
  void anotherGatewayAdoptsOnlyTheRoutesThatItLacks(@TempDir Path elsewhere) throws Exception {
    fixture.routes(
        "{match: a, table: main.iot.rows, set: {by: one}}, {match: b, table: main.iot.rows}");
    fixture.send("a", "{}");
    fixture.send("b", "{}");
    Map<String, byte[]> exported = new HashMap<>(fixture.store.queue().state(Shaper.NAMESPACE));
    exported.put("damaged", new byte[] {1, 9});
    RouteFixture other = new RouteFixture(elsewhere);
    String own = "{match: b, table: main.iot.rows, set: {by: two}}";
    other.routes(own);
    String before = other.shaper.fingerprint();
    assertThatThrownBy(() -> other.shaper.shape(fixture.records().get(0)))
        .hasMessageContaining("the route 'a', which this gateway does not know");

    other.shaper.adopt(exported);
    String after = other.shaper.fingerprint();
    other.routes(own);
    fixture.shaper = other.shaper;

    assertThat(fixture.rows()).containsExactly("{'by':'one'}", "{'by':'two'}");
    assertThat(other.shaper.fingerprint()).isEqualTo(after).isNotEqualTo(before);
    assertThat(other.store.queue().state(Shaper.NAMESPACE)).containsOnlyKeys("a", "b");
  }

  @Test
  void remembersOnlyTheLatestRemovedRoutes() throws Exception {
    fixture.routes("{match: z-oldest, table: a.b.c}");
    fixture.routes(
        IntStream.range(0, 1000)
            .mapToObj(i -> "{match: r" + i + ", table: a.b.c}")
            .collect(Collectors.joining(",")));
    fixture.routes("");
    assertThat(fixture.store.queue().state(Shaper.NAMESPACE))
        .hasSize(1000)
        .doesNotContainKey("z-oldest");
  }

  @Test
  void theFingerprintFollowsEveryKindOfKey() throws Exception {
    List<String> routes =
        List.of(
            "",
            "format: csv",
            "filter: {a: 1}",
            "filter: {a: 2}",
            "filter: {a: '2'}",
            "filter: {b: 2}",
            "pick: a",
            "split: a",
            "split: false",
            "device: a",
            "http_get: true",
            "url_token: true",
            "decimal_mark: ','",
            "charset: utf-16le",
            "skip_lines: 1",
            "skip_lines: 2",
            "columns: [a]",
            "");
    Set<String> fingerprints = new HashSet<>();
    for (String keys : routes) {
      fixture.route(keys);
      fingerprints.add(fixture.shaper.fingerprint());
    }
    assertThat(fingerprints).hasSize(routes.size() - 1);
  }

  @Test
  void theFingerprintIsTheSameInEveryProcess() throws Exception {
    fixture.route(
        "format: csv, skip_lines: 1, charset: utf-16le, filter: {a: [1, x], b: true},"
            + " time_unit: ms, time_zone: UTC, system_columns: [hw_id, hw_device, hw_route]");

    assertThat(fixture.shaper.fingerprint()).isEqualTo("ce7e281e-23f2-3edf-84ac-f4cb6355c095");
  }

  @Test
  void reroutesAMessageByDecodingItAndARecordAsTheJsonThatItIs() throws Exception {
    fixture.send("in", "t;h\n1;2\n3;4", Message.contentTypeHeader("text/csv; charset=utf-8"));
    fixture.route("");
    DeadLetter message = fixture.store.deadLetters().get(0);
    fixture.replay(message);
    fixture.route("format: raw");
    fixture.send("in", "t,h\n5,6");
    fixture.route("format: csv, rename: {t: u}");
    fixture.replay(rejected(fixture.records().get(0)));
    fixture.replay(rejected(fixture.records().get(2)));

    assertThat(fixture.records().get(0).id()).isEqualTo(message.id());
    assertThat(fixture.rows())
        .filteredOn(row -> !row.contains("payload"))
        .containsExactly("{'u':1,'h':2}", "{'u':3,'h':4}", "{'u':1,'h':2}", "{'u':5,'h':6}");
  }

  @Test
  void aSignedInSendersLinesShareTheEnvelopeOfTheirDevice() throws Exception {
    fixture.route("device: id");
    String lines = "{'id':'a'}\n".repeat(130_000) + "{'id':'pump/a'}\n{}";
    Intake intake = fixture.ingest.begin(RouteFixture.SENDER.signedInAs("pump"));

    assertThat(intake.add(new Message("in", null, List.of(), json(lines).getBytes(UTF_8))))
        .isEqualTo(new Verdict.Accepted(130_002));
    intake.commit().join();
    assertThat(devices().subList(129_999, 130_002))
        .containsExactly("pump/a", "pump/pump/a", "pump");
  }

  @Test
  void aPreviewGivesTheRecordsWithoutAQueue() throws Exception {
    fixture.route("device: d, filter: {d: '*'}, rename: {d: e}");
    byte[] payload = json("[{'d':'a'},{}]").getBytes(UTF_8);
    MessagePreview outcome =
        MessagePreview.of(
            new Router(fixture.routes, null),
            Limits.DEFAULTS,
            RouteFixture.SENDER,
            new Message("in", null, List.of(), payload));

    assertThat(((RouteTarget.Table) outcome.target()).table()).hasToString(TABLE);
    assertThat(outcome.filtered()).isEqualTo(1);
    assertThat(outcome.records().get(0).envelope().sender().device()).isEqualTo("a");
    assertThat(Shaper.of(fixture.routes).shape(outcome.records().get(0)).row().json())
        .asString(UTF_8)
        .isEqualTo(json("{'e':'a'}"));
  }

  private static DeadLetter rejected(QueuedRecord record) {
    return new DeadLetter(
        record.id(),
        record.envelope(),
        new TableName(TABLE),
        record.sequence(),
        record.payload(),
        DeadLetter.Cause.REJECTED,
        "unfit");
  }

  private List<String> devices() {
    return fixture.records().stream().map(record -> record.envelope().sender().device()).toList();
  }
}
