package io.headwater.core.format;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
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
import io.headwater.core.testing.RouteFixture;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Charsets, forms, and what the cells of text become in each kind of column. */
class TextPayloadsTest {
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void aColumnOfTextGetsACellAsWrittenAndOneOfNumbersItsValue() throws Exception {
    fixture.routes(
        "{match: 'in/#', table: main.iot.rows, rename: {value: c}},"
            + "{match: form, table: main.iot.rows, format: form}");
    Map<String, String> numbers =
        Map.of(
            "1,2", "1.2", "INF", "null", "null", "null", "1.10", "1.10", "007", "7", "+21.5",
            "21.5", "1,234.5", "1234.5", ".5", "0.5");
    for (Map.Entry<String, String> cell : numbers.entrySet()) {
      int before = fixture.records().size();
      fixture.send("in", "c\n\"" + cell.getKey() + "\"", type("text/csv"));
      fixture.send("in", "c\t\n" + cell.getKey() + "\t\nword\t", type("text/csv"));
      fixture.send("in", cell.getKey());
      fixture.send("form", "c=" + URLEncoder.encode(cell.getKey(), UTF_8));
      for (int index : List.of(0, 1, 3, 4)) {
        QueuedRecord record = fixture.records().get(before + index);
        assertThat(fit(record, Scalar.STRING)).isEqualTo("{'c':'" + cell.getKey() + "'}");
        assertThat(fit(record, Scalar.DOUBLE)).isEqualTo("{'c':" + cell.getValue() + "}");
      }
    }
    fixture.send("in", "TRUE");
    assertThat(fit(last(), Scalar.STRING)).isEqualTo("{'c':'TRUE'}");
    assertThat(fit(last(), Scalar.BOOLEAN)).isEqualTo("{'c':true}");
    fixture.send("form", "c=");
    assertThat(fit(last(), Scalar.STRING)).isEqualTo("{'c':''}");
    assertThat(fit(last(), Scalar.TIMESTAMP)).isEqualTo("{'c':null}");
  }

  @Test
  void aSendersOwnOtherReadingsAreAFieldLikeAnyOther() throws Exception {
    String sent = "{'hw_other_readings':{'c':'x'},'c':1}";
    fixture.route("");
    fixture.send("in", json(sent + "{'c':2}"));
    assertThat(fixture.rows()).map(row -> row.replace(" ", "")).containsExactly(sent, "{'c':2}");

    fixture.route("filter: {c: x}");
    fixture.send("in", json(sent));
    assertThat(fixture.records()).hasSize(2);
  }

  @Test
  void aNumberWithTwoReadingsIsALetterThatHealsByTheDecimalMark() throws Exception {
    fixture.route("rename: {value: c}");
    fixture.send("in", "1,234");
    QueuedRecord record = last();
    assertThat(fit(record, Scalar.STRING)).isEqualTo("{'c':'1,234'}");
    assertThatThrownBy(() -> fit(record, Scalar.DOUBLE)).hasMessageContaining("set decimal_mark");

    fixture.route("rename: {value: c}, decimal_mark: '.'");
    fixture.replay(
        new DeadLetter(
            record.id(),
            record.envelope(),
            new TableName(RouteFixture.TABLE),
            record.sequence(),
            record.payload(),
            DeadLetter.Cause.REJECTED,
            ""));
    assertThat(fit(last(), Scalar.DOUBLE)).isEqualTo("{'c':1234}");
  }

  @Test
  void aFilterMatchesEitherReadingAndADeviceIsNamedAsWritten() throws Exception {
    fixture.route("format: csv, device: id, filter: {t: [1.5, !literal '2,5'], h: '*'}, drop: [h]");
    fixture.send("in", "id;t;h\n+1;1,5;1\n+2;2,5;1\n+3;3,5;1\n+4;1,5;NaN\n+5;1,50;1");
    assertThat(fixture.records())
        .extracting(record -> record.envelope().sender().device())
        .containsExactly("+1", "+2", "+5");
    assertThat(fixture.rows()).first().isEqualTo("{'id':1,'t':1.5}");
  }

  @Test
  void textIsDecodedFromItsMarkElseItsContentTypeElseItsRoute() throws Exception {
    Map<String, String> payloads =
        Map.of("json", json("{'value':'21°€'}"), "csv", "value\n21°€", "form", "value=21°€");
    int sent = 0;
    for (Map.Entry<String, String> payload : payloads.entrySet()) {
      String text = payload.getValue();
      fixture.route("charset: windows-1252, format: " + payload.getKey());
      for (String marked : List.of("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
        fixture.send(
            "in", ("\uFEFF" + text).getBytes(marked), type("text/plain; charset=us-ascii"));
      }
      fixture.send("in", text.getBytes(WINDOWS));
      fixture.send("in", text.getBytes(WINDOWS), type("text/plain; charset=ANSI"));
      fixture.send("in", text.getBytes(UTF_8), type("text/plain;Charset=\"utf-8\""));
      fixture.send("in", text.getBytes("UTF-16LE"), type("text/plain; charset=utf-16le"));
      sent += 9;
    }
    fixture.route("charset: windows-1252");
    fixture.send("in", "21°€".getBytes(WINDOWS));
    fixture.route("charset: windows-1252, format: form");
    fixture.send("in", "value=21%B0%80");
    assertThat(fixture.rows()).hasSize(sent + 2).containsOnly("{'value':'21°€'}");
  }

  @Test
  void bytesThatDoNotDecodeAreKeptAndHealByTheCharset() throws Exception {
    fixture.route("format: csv");
    byte[] latin = "n,t\n1,21°".getBytes(ISO_8859_1);
    assertThat(RouteFixture.reason(fixture.send("in", latin)))
        .contains("byte B0 at offset 8", "charset");

    DeadLetter letter = fixture.store.deadLetters().get(0);
    assertThat(letter.payload()).isEqualTo(latin);
    fixture.route("format: csv, charset: latin1");
    fixture.replay(letter);
    assertThat(fixture.rows()).containsExactly("{'n':1,'t':'21°'}");
  }

  @Test
  void aFormThatIsKeptHealsByItsFormat() throws Exception {
    fixture.route("");
    fixture.send("in", "id=st1&note=a+b%26&tempf=41.2");

    fixture.route("format: form");
    fixture.replay(fixture.store.deadLetters().get(0));

    assertThat(fixture.rows()).last().isEqualTo("{'id':'st1','note':'a b&','tempf':41.2}");
  }

  @Test
  void refusesAFormWithTooManyFields() throws Exception {
    fixture.route("format: form");

    assertThat(RouteFixture.reason(fixture.send("in", "a=1&".repeat(1001))))
        .contains("more than 1000");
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
                assertThatThrownBy(() -> fixture.route(keys))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining(message));
  }

  private static Header type(String contentType) {
    return Header.of("content-type", contentType);
  }

  private QueuedRecord last() {
    List<QueuedRecord> records = fixture.records();
    return records.get(records.size() - 1);
  }

  /** The record's row in a table whose only column is {@code c}. */
  private String fit(QueuedRecord record, ColumnType type) throws UnfitException {
    RowMaker maker =
        new RowMaker(
            fixture.shaper,
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity("gateway", () -> new UUID(0, 0), Set.of()),
            /* timeColumn= */ null);
    TableSchema schema = TableSchema.fixed(List.of(new Column("c", type, true)), null);
    return new String(maker.make(record, schema).json(), UTF_8).replace('"', '\'');
  }
}
