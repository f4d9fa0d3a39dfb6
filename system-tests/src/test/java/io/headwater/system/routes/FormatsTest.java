package io.headwater.system.routes;

import static io.headwater.system.routes.Site.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
  @AutoClose private Site site;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    site = new Site(directory);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "63.180 | 63.180",
        "ON | 'ON'",
        "true | true",
        "007 | '007'",
        "nan | null",
        "-inf | null",
        "Nan | 'Nan'",
        "`\uFEFF 7\r\n\0` | 7",
        "'a b' | 'a b'",
        "'a' b | '\\'a\\' b'",
        "18446744073709551615 | 18446744073709551615",
        "21,5 °C | '21,5 °C'"
      })
  void aRouteTakesABareValue(String payload, String value) throws Exception {
    site.route("");
    site.send("in", json(payload));
    assertThat(site.rows()).containsExactly("{'value':" + value + "}");
  }

  @Test
  void whatIsNoBareValueIsKeptWithItsBytes() throws Exception {
    site.route("");
    byte[] latin1 = "21°".getBytes(ISO_8859_1);
    assertThat(Site.reason(site.send("in", latin1))).contains("not UTF-8: byte B0 at offset 2");
    assertThat(site.store.deadLetters().get(0).payload()).isEqualTo(latin1);
    assertThat(Site.reason(site.send("in", json("{'t':21.5,'h':4")))).contains("ends early");
    assertThat(Site.reason(site.send("in", "a,b\n1,2"))).contains("nor one line of text");
    assertThat(Site.reason(site.send(Site.TABLE, "63.18"))).contains("must be a JSON object");
    assertThat(site.send("in", "")).isEqualTo(new Verdict.Accepted(0));
    assertThat(site.records()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,t,note\n007,21.50,\nb,-3,\"x, y\"",
        "\uFEFFid;t;note\r\n007;21,50;\r\n;;\r\n\r\nb;-3;x, y\r\n",
        "Tank report, March;;\n\nid;t;note\n007;21,50;\nb;-3;x, y",
        "Tank report\nExported:,2026-03-04\nid,t,note\n007,\"21,50\",\nb,-3,\"x, y\"",
        "sep=;\nid;t;note;\n007;21,50;;\nid;t;note;\nb;-3;x, y;\0",
        "id\tt\tnote\r007\t21.50\t\rb\t-3\tx, y",
        "id, t, note\n007 , 21.50, \nb, -3, \"x, y\""
      })
  void readsCsvAsSpreadsheetsSaveIt(String csv) throws Exception {
    site.route("");
    site.send("in", csv, Header.of("Content-Type", "text/csv"));
    assertThat(site.rows())
        .containsExactly("{'id':'007','t':21.50,'note':null}", "{'id':'b','t':-3,'note':'x, y'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "`a,b\n1,2\n3,4,5` | CSV line 3: it has 3 cells, but the header in line 1 has 2",
        "`a,b\n1,2\n3` | CSV line 3: it has 1 cells",
        "`a,b\nx,1\ny,2\nTotal,4` | CSV line 4: it looks like a total",
        "`a,a\n1,2` | the column 'a' comes twice",
        "`a,b,\n1,2,3` | cell 3 has a value, but its column has no name",
        "`x,1\ny,2\nz,w\nv,3` | it may be a row, or a title",
        "`a;b\n1;1,234` | '1,234' may have decimals or thousands: set decimal_mark",
        "`a;b\n1;1.234` | '1.234' may have decimals or thousands",
        "`a,b\n1,\"2` | Missing closing quote"
      })
  void namesWhatIsWrongWithCsv(String csv, String reason) throws Exception {
    site.route("format: csv");
    assertThat(Site.reason(site.send("in", csv))).contains(reason);
  }

  @Test
  void readsTypesetNumbers() throws Exception {
    site.route("format: csv");
    site.send("in", "a;b;c\n\u22123,25;1\u00a0200,5;\u2212x");
    assertThat(site.rows()).containsExactly("{'a':-3.25,'b':1200.5,'c':'\u2212x'}");
  }

  @Test
  void refusesTextBeforeItsEscapesSwell() throws Exception {
    String text = "a" + "\001".repeat(1_500_000) + "a";
    byte[] cbor =
        ByteBuffer.allocate(text.length() + 5)
            .put((byte) 0x7A)
            .putInt(text.length())
            .put(text.getBytes(UTF_8))
            .array();
    Map<String, byte[]> payloads =
        Map.of(
            "csv",
            ("a,b\n1," + text).getBytes(UTF_8),
            "cbor",
            cbor,
            "sparkplug",
            Proto.payload(Proto.metric("s", 12).text(15, text)));
    for (Map.Entry<String, byte[]> payload : payloads.entrySet()) {
      site.route("format: " + payload.getKey());
      Verdict verdict = site.send("in/spBv1.0/g/NDATA/n", payload.getValue());
      assertThat(((Verdict.Refused) verdict).why()).hasMessageStartingWith("a record's text has");
    }
  }

  @Test
  void theRouteSettlesTheDecimalMark() throws Exception {
    for (String mark : List.of(",", ".")) {
      site.route("format: csv, decimal_mark: '" + mark + "'");
      site.send("in", "a;b\n1,234;1.234");
    }
    assertThat(site.rows()).containsExactly("{'a':1.234,'b':1234}", "{'a':1234,'b':1.234}");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "1bffffffffffffffff, 18446744073709551615",
        "3bffffffffffffffff, -18446744073709551616",
        "c349010000000000000000, -18446744073709551617",
        "c48221196ab3, 273.15",
        "fa41ac0000, 21.5",
        "fa3dcccccd, 0.1",
        "fb3ff199999999999a, 1.1",
        "f93e00, 1.5",
        "f97e00, null",
        "f7, null",
        "43010203, 'AQID'",
        "a10102, {'1':2}",
        "c11a514b67b0, 1363896240"
      })
  void readsCborValuesExactly(String hex, String value) throws Exception {
    site.send(
        Site.TABLE,
        HexFormat.of().parseHex("a16176" + hex),
        Header.of("content-type", "application/cbor"));
    assertThat(site.rows()).containsExactly("{'v':" + value + "}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a161765a7fffff00",
        "a161767a7fffff00",
        "9a7fffff00",
        "a2616101616102",
        "a16176f0",
        "a2616101"
      })
  void refusesBrokenCborAndClaimedLengths(String hex) throws Exception {
    site.route("format: cbor");
    assertThat(Site.reason(site.send("in", HexFormat.of().parseHex(hex))))
        .containsAnyOf("CBOR", "comes twice");
  }

  @Test
  void resolvesSenmlInJsonAndCbor() throws Exception {
    site.route("format: senml, rename: {time: at}");
    site.send(
        "in",
        json(
            "[{'bn':'tank7:','bt':1772608500,'n':'level','u':'m','v':1.82},{'n':'lid','t':5,'vb':true}]"));
    site.send(
        "in", json("[{'bn':'a','bv':0.1,'bu':'W','bt':1.7726085e9},{'v':0.2,'t':0.25,'x':1}]"));
    site.send("in", HexFormat.of().parseHex("81a4216162006163061a69a7dbf402f93e00"));
    site.send("in", json("[{'n':'d','t':-5,'vs':'ok'}]"));
    long receipt = site.records().get(4).envelope().receipt().wallMicros();

    assertThat(site.rows())
        .containsExactly(
            "{'name':'tank7:level','unit':'m','at':1772608500000000,'value':1.82}",
            "{'name':'tank7:lid','at':1772608505000000,'bool_value':true}",
            "{'name':'a','unit':'W','at':1772608500250000,'value':0.3,'x':1}",
            "{'name':'bc','at':1772608500000000,'value':1.5}",
            "{'name':'d','at':" + (receipt - 5_000_000) + ",'string_value':'ok'}");
    assertThat(site.shaper.shape(site.records().get(0)).row().timestampFields())
        .containsExactly("at");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "[{'v':1}] | SenML record 1: it has no name",
        "[{'n':'a','v':'1'}] | v must be a number",
        "[{'n':'a','v':1,'x_':1}] | the label 'x_'",
        "[{'n':'a','bv':1e999999999,'v':1}] | out of range",
        "[{'n':'a','t':1772608500000000,'v':1}] | is not in seconds"
      })
  void namesWhatIsWrongWithSenml(String pack, String reason) throws Exception {
    site.route("format: senml");
    assertThat(Site.reason(site.send("in", json(pack)))).contains(reason);
  }

  static Stream<Arguments> swelling() {
    String big = "x".repeat(20_000);
    return Stream.of(
        Arguments.of("format: csv", "in", big + "\n1".repeat(500)),
        Arguments.of("format: senml", "in", "[{'bn':'" + big + "'}" + ",{'v':1}".repeat(500) + "]"),
        Arguments.of("split: r", "in", "{'p':'" + big + "','r':[0" + ",1".repeat(500) + "]}"),
        Arguments.of("device: d", "in/" + big, "{'d':1}{'d':2}".repeat(250)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("swelling")
  void refusesWhatWouldSwell(String keys, String source, String payload) throws Exception {
    site.route(keys);
    assertThat(site.send(source, json(payload)))
        .isInstanceOfSatisfying(
            Verdict.Refused.class,
            refused -> assertThat(refused.why().kind()).isEqualTo(Refusal.Kind.TOO_LARGE));
    assertThat(site.records()).isEmpty();
  }
}
