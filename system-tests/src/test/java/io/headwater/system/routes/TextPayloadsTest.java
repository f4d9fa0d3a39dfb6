package io.headwater.system.routes;

import static io.headwater.system.routes.Site.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Charsets, forms, and what the cells of text become in each kind of column. */
class TextPayloadsTest {
  private static final Charset WINDOWS = Charset.forName("windows-1252");
  private static final Header FORM = type("application/x-www-form-urlencoded");

  @AutoClose private Site site;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    site = new Site(directory);
  }

  @Test
  void aColumnOfTextGetsACellAsWrittenAndOneOfNumbersItsValue() throws Exception {
    site.routes(
        "{match: 'in/#', table: main.iot.rows, rename: {value: c}},"
            + "{match: form, table: main.iot.rows, format: form}");
    Map<String, String> numbers =
        Map.of(
            "1,2", "1.2", "INF", "null", "null", "null", "1.10", "1.10", "007", "7", "+21.5",
            "21.5", "1,234.5", "1234.5", ".5", "0.5");
    for (Map.Entry<String, String> cell : numbers.entrySet()) {
      int before = site.records().size();
      site.send("in", "c\n\"" + cell.getKey() + "\"", type("text/csv"));
      site.send("in", "c\t\n" + cell.getKey() + "\t\nword\t", type("text/csv"));
      site.send("in", cell.getKey());
      site.send("form", "c=" + URLEncoder.encode(cell.getKey(), UTF_8));
      for (int index : List.of(0, 1, 3, 4)) {
        QueuedRecord record = site.records().get(before + index);
        assertThat(fit(record, Scalar.STRING)).isEqualTo("{'c':'" + cell.getKey() + "'}");
        assertThat(fit(record, Scalar.DOUBLE)).isEqualTo("{'c':" + cell.getValue() + "}");
      }
    }
    site.send("in", "TRUE");
    assertThat(fit(last(), Scalar.STRING)).isEqualTo("{'c':'TRUE'}");
    assertThat(fit(last(), Scalar.BOOLEAN)).isEqualTo("{'c':true}");
    site.send("form", "c=");
    assertThat(fit(last(), Scalar.STRING)).isEqualTo("{'c':''}");
    assertThat(fit(last(), Scalar.TIMESTAMP)).isEqualTo("{'c':null}");
  }

  @Test
  void aSendersOwnOtherReadingsAreAFieldLikeAnyOther() throws Exception {
    String sent = "{'hw_other_readings':{'c':'x'},'c':1}";
    site.route("");
    site.send("in", json(sent + "{'c':2}"));
    assertThat(site.rows()).map(row -> row.replace(" ", "")).containsExactly(sent, "{'c':2}");

    site.route("filter: {c: x}");
    site.send("in", json(sent));
    assertThat(site.records()).hasSize(2);
  }

  @Test
  void aNumberWithTwoReadingsIsALetterThatHealsByTheDecimalMark() throws Exception {
    site.route("rename: {value: c}");
    site.send("in", "1,234");
    QueuedRecord record = last();
    assertThat(fit(record, Scalar.STRING)).isEqualTo("{'c':'1,234'}");
    assertThatThrownBy(() -> fit(record, Scalar.DOUBLE)).hasMessageContaining("set decimal_mark");

    site.route("rename: {value: c}, decimal_mark: '.'");
    site.replay(
        new DeadLetter(
            record.id(),
            record.envelope(),
            new TableName(Site.TABLE),
            record.sequence(),
            record.payload(),
            DeadLetter.Cause.REJECTED,
            ""));
    assertThat(fit(last(), Scalar.DOUBLE)).isEqualTo("{'c':1234}");
  }

  @Test
  void aFilterMatchesEitherReadingAndADeviceIsNamedAsWritten() throws Exception {
    site.route("format: csv, device: id, filter: {t: [1.5, !literal '2,5'], h: '*'}, drop: [h]");
    site.send("in", "id;t;h\n+1;1,5;1\n+2;2,5;1\n+3;3,5;1\n+4;1,5;NaN\n+5;1,50;1");
    assertThat(site.records())
        .extracting(record -> record.envelope().sender().device())
        .containsExactly("+1", "+2", "+5");
    assertThat(site.rows()).first().isEqualTo("{'id':1,'t':1.5}");
  }

  @Test
  void textIsDecodedFromItsMarkElseItsContentTypeElseItsRoute() throws Exception {
    Map<String, String> payloads =
        Map.of("json", json("{'value':'21°€'}"), "csv", "value\n21°€", "form", "value=21°€");
    int sent = 0;
    for (Map.Entry<String, String> payload : payloads.entrySet()) {
      String text = payload.getValue();
      site.route("charset: windows-1252, format: " + payload.getKey());
      for (String marked : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
        site.send("in", ("\uFEFF" + text).getBytes(marked), type("text/plain; charset=us-ascii"));
      }
      site.send("in", text.getBytes(WINDOWS));
      site.send("in", text.getBytes(WINDOWS), type("text/plain; charset=ANSI"));
      site.send("in", text.getBytes(UTF_8), type("text/plain;Charset=\"utf-8\""));
      site.send("in", text.getBytes("UTF-16LE"), type("text/plain; charset=utf-16le"));
      sent += 9;
    }
    site.route("charset: windows-1252");
    site.send("in", "21°€".getBytes(WINDOWS));
    site.route("charset: windows-1252, format: form");
    site.send("in", "value=21%B0%80");
    assertThat(site.rows()).hasSize(sent + 2).containsOnly("{'value':'21°€'}");
  }

  @Test
  void bytesThatDoNotDecodeAreKeptAndHealByTheCharset() throws Exception {
    site.route("format: csv");
    byte[] latin = "n,t\n1,21°".getBytes(ISO_8859_1);
    assertThat(Site.reason(site.send("in", latin))).contains("byte B0 at offset 8", "charset");
    assertThat(
            Site.reason(
                site.send("in", new byte[] {'a', (byte) 0x81}, type("text/csv; charset=cp1252"))))
        .contains("not windows-1252: byte 81 at offset 1");
    assertThat(Site.reason(site.send("in", new byte[] {-1, -2, 'a', 0, 'b'})))
        .contains("not UTF-16");
    assertThat(Site.reason(site.send("in", "n,t\n1,2".getBytes("UTF-16LE")))).contains("charset");
    assertThat(Site.reason(site.send("in", latin, type("text/csv; charset=ANSI"))))
        .contains("'ansi', is unknown");
    site.route("");
    assertThat(Site.reason(site.send("in", json("{'a':1}").getBytes("UTF-16LE"))))
        .contains("charset");

    DeadLetter letter = site.store.deadLetters().get(0);
    assertThat(letter.payload()).isEqualTo(latin);
    site.route("format: csv, charset: latin1");
    site.replay(letter);
    assertThat(site.rows()).containsExactly("{'n':1,'t':'21°'}");
  }

  @Test
  void aFormNeedsItsFormatAndOtherTextDoesNot() throws Exception {
    site.route("");
    for (String form :
        List.of("id=st1&note=a+b%26&tempf=41.2", "tempf=41.2", "a=&b=x", "&state=ON")) {
      assertThat(Site.reason(site.send("in", form))).contains("format: form");
      assertThat(Site.reason(site.send(Site.TABLE, form))).contains("format: form");
    }
    assertThat(Site.reason(site.send("in", "mode=auto", FORM))).contains("format: form");
    for (String text : List.of("ON", "YQ==", "YWI=", "a+b/cQ==", "R&D", "x = 5 & y = 6")) {
      site.send("in", text, FORM);
      assertThat(site.rows()).last().isEqualTo("{'value':'" + text + "'}");
    }
    site.send("in", "mode=auto");
    assertThat(site.rows()).last().isEqualTo("{'value':'mode=auto'}");
    site.send("in", json("{'s':'a=1&b=2'}"), FORM);
    assertThat(site.rows()).last().isEqualTo("{'s':'a=1&b=2'}");

    site.route("format: form");
    site.replay(
        site.store.deadLetters().stream()
            .filter(letter -> letter.payload()[0] == 'i')
            .findFirst()
            .orElseThrow());
    assertThat(site.rows()).last().isEqualTo("{'id':'st1','note':'a b&','tempf':41.2}");
  }

  @Test
  void namesWhatIsWrongWithAForm() throws Exception {
    site.route("format: form");
    Map.of(
            "a=1&a=2",
            "'a' comes twice",
            "a=5%",
            "%25",
            "a=%B0",
            "charset",
            "a=1\nb=2",
            "one line",
            "{\"a\":\"=\"}",
            "no fields",
            "ON",
            "no fields",
            "a=1&".repeat(1001),
            "more than 1000")
        .forEach((form, reason) -> assertThat(Site.reason(site.send("in", form))).contains(reason));
  }

  @Test
  void theRoutesKeysAreChecked() throws Exception {
    Map.of(
            "charset: ansi", "such as windows-1252",
            "charset: latin1, format: raw", "read as bytes",
            "skip_lines: -1", "skip_lines",
            "skip_lines: 1, format: form", "is for CSV",
            "columns: 'a;b'", "a list",
            "columns: []", "a list of names",
            "columns: [a, A]", "a name of its own")
        .forEach(
            (keys, message) ->
                assertThatThrownBy(() -> site.route(keys))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining(message));
    site.route("format: csv, skip_lines: 1, columns: [id, state]");
    site.send("in", "Door log\ndoor1,OPEN");
    assertThat(site.rows()).containsExactly("{'id':'door1','state':'OPEN'}");
  }

  private static Header type(String contentType) {
    return Header.of("content-type", contentType);
  }

  private QueuedRecord last() {
    List<QueuedRecord> records = site.records();
    return records.get(records.size() - 1);
  }

  /** The record's row in a table whose only column is {@code c}. */
  private String fit(QueuedRecord record, ColumnType type) throws UnfitException {
    RowMaker maker =
        new RowMaker(
            site.shaper,
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity("gateway", () -> new UUID(0, 0), Set.of()),
            RowEncoding.COMPACT);
    TableSchema schema = TableSchema.fixed(List.of(new Column("c", type, true)), null);
    return new String(maker.make(new TableName(Site.TABLE), record, schema).json(), UTF_8)
        .replace('"', '\'');
  }
}
