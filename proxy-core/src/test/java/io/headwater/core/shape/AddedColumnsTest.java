package io.headwater.core.shape;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.Row;
import io.headwater.core.lookup.LookupTable;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.RouteFixture;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The columns that {@code compute} and {@code lookup} add to a row. */
class AddedColumnsTest {
  private static final String LOOKUP = "lookup: {file: assets.csv, key: device}";

  @TempDir Path directory;
  private RouteFixture fixture;

  @BeforeEach
  void open() throws Exception {
    fixture = new RouteFixture(directory);
    save("device,site,gain\np1,north,0.5\np2,south,\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          compute: {bar: psi * 0.0689} -> {'psi':100} -> {'psi':100,'bar':6.89}
          compute: {bar: psi * 0.0689} -> { } -> {'bar':null}
          compute: {bar: psi * 2} -> {'t':'a\\n','bar':null,'psi':1 } -> {'t':'a\\n','bar':2,'psi':1 }
          compute: {bar: psi * 2} -> {'bar':5} -> {'bar':5}
          compute: {t: t / 10, f: t * 1.8 + 32} -> {'t':215,'x':1} -> {'t':21.5,'x':1,'f':70.7}
          compute: {t: t / 10, raw: record.t} -> {'t':215} -> {'t':21.5,'raw':215}
          compute: {bar: psi * 2}, drop: [psi] -> {'psi':1} -> {'bar':2}
          compute: {s: p + psi + k}, rename: {psi: p}, set: {k: 1} -> {'psi':2} -> {'p':2,'k':1,'s':5}
          compute: {s: a_t + A.T}, flatten: true -> {'A':{'T':2}} -> {'a_t':2,'s':4}
          compute: {s: v + m.n, o: id}, pick: d -> {'id':1,'m':{'n':1},'d':{'v':2}} -> {'v':2,'s':3,'o':null}
          compute: {s: v + r.v}, split: r, drop: [v] -> {'r':[{'v':2,'k':1}]} -> {'k':1,'s':4}
          format: form, compute: {n: id + t, s: "id + '/' + t"} -> id=007&t=1.50 -> {'id':'007','t':1.50,'n':8.5,'s':'007/1.50'}
          LOOKUP -> {'device':'p1'} -> {'device':'p1','site':'north','gain':0.5}
          LOOKUP -> {'device':'P1'} -> {'device':'P1','site':null,'gain':null}
          device: n, LOOKUP -> {'n':'p2'} -> {'n':'p2','site':'south','gain':null}
          device: n, LOOKUP -> {'n':'p2','device':null} -> {'n':'p2','device':null,'site':null,'gain':null}
          LOOKUP -> {'site':'own'} -> {'site':'own','gain':null}
          LOOKUP, rename: {site: at}, drop: [gain, device], compute: {w: v * gain} -> {'device':'p1','v':3} -> {'v':3,'at':'north','w':1.5}
          LOOKUP, compute: {device: LOWER(device), gain: 'COALESCE(gain, 1)'} -> {'device':'P2'} -> {'device':'p2','site':'south','gain':1}
          lookup: {file: assets.csv, key: id.device} -> {'id':{'device':'p2'}} -> {'id':{'device':'p2'},'site':'south','gain':null}
          device: n, lookup: {file: assets.csv, key: hw_device, column: DEVICE} -> {'n':'p2'} -> {'n':'p2','site':'south','gain':null}
          compute: {copy: log}, drop: [pin, log] -> {'log':'{\\'pin\\':1,\\'a\\':2}'} -> {'copy':'{\\'a\\':2}'}
          """)
  void makesItsRow(String keys, String payload, String row) throws Exception {
    fixture.route(keys.replace("LOOKUP", LOOKUP));
    fixture.send("in", json(payload));
    assertThat(fixture.rows()).containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          compute: {x: pin * 2}, drop: [pin] -> {'pin':'s3cr3t'} -> the column 'x' cannot be computed: the field 'pin' is text
          compute: {x: auth}, drop: [pin] -> {'auth':{'pin':'s3cr3t'}} -> 'auth' is an object
          compute: {x: a} -> {'a':1,'x':'s3cr3t'} -> compute gives the column 'x', which the row has
          format: form, compute: {x: a * 2} -> a=1,234&b=1 -> set decimal_mark
          LOOKUP -> {'device':'p1','site':'s3cr3t'} -> lookup gives the column 'site'
          LOOKUP -> {'device':['s3cr3t']} -> an object or an array
          """)
  void isUnfitForAReasonThatQuotesNoValue(String keys, String payload, String reason)
      throws Exception {
    fixture.route(keys.replace("LOOKUP", LOOKUP));
    fixture.send("in", json(payload));
    assertThatThrownBy(fixture::rows)
        .isInstanceOf(UnfitException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("s3cr3t");
  }

  @Test
  void capturesServeAsNumbersAndKeysAndAComputedColumnAsTheTime() throws Exception {
    fixture.routes(
        "{match: '{device}/{n}', table: main.iot.rows, drop: ['{device}'], flatten: true, compute:"
            + " {At: n * 60}, time_field: At, "
            + LOOKUP
            + "}");
    fixture.send("p1/2", "{}");
    assertThat(fixture.rows()).containsExactly("{'n':'2','site':'north','gain':0.5,'At':120}");
    assertThat(fixture.shaper.shape(fixture.records().get(0)).rules().time().field())
        .isEqualTo("At");
  }

  @Test
  void cellsKeepBothReadingsUntilTheyAreComputedWith() throws Exception {
    save("device;code;size\n7;007;1,5\n");
    fixture.route("format: csv, compute: {copy: t, t: t * 2}, " + LOOKUP);
    fixture.send("in", "device;t\n7;2,5\n");
    Row row = fixture.shaper.shape(fixture.records().get(0)).row();
    assertThat(row.json())
        .asString(UTF_8)
        .isEqualTo(json("{'device':7,'t':5,'code':'007','size':1.5,'copy':2.5}"));
    assertThat(row.alternateReadings())
        .isEqualTo(Map.of("code", "7", "size", "\"1,5\"", "copy", "\"2,5\""));
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "'007', code",
        "'7', plain",
        "7, plain",
        "7.0, plain",
        "'7.0',",
        "'07',",
        "8, float",
        "9, only code",
        "'9',",
        "1.10, ten",
        "1.1, one",
        "true, flag",
        "' 7 ', plain",
        "null,"
      })
  void aKeyMatchesItsSpellingAndANumberAlsoItsValue(String key, String name) throws Exception {
    save("device,n\n007,code\n7,plain\n8.0,float\n009,only code\n1.1,one\n1.10,ten\nTRUE,flag\n");
    fixture.route(LOOKUP + ", drop: [device]");
    fixture.send("in", json("{'device':" + key + "}"));
    assertThat(fixture.rows())
        .containsExactly(name == null ? "{'n':null}" : "{'n':'" + name + "'}");
  }

  @Test
  void aNumberThatSeveralLinesSpellPicksNone() throws Exception {
    save("device,n\n7.0,a\n7.00,b\n");
    fixture.route(LOOKUP);
    fixture.send("in", "{\"device\":7}");
    assertThatThrownBy(fixture::rows).hasMessageContaining("several lines");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          UTF-8 -> \uFEFFdevice,site,kw|p1,Süd,1.5|
          UTF-16 -> Device\tsite\tkw|p1\tSüd\t1.5
          UTF-8 -> sep=;|Assets;;|;;|device;site;kw|p1;Süd;1,5|;;|Total;;1,5|Exported today
          UTF-8 -> "site","device","kw",|"Süd"," p1","1.5",
          UTF-8 -> ,device, site ,kw|0,p1, Süd ,1.5|0,p1,Süd,1.5|,device, site ,kw|# old, gone
          """)
  void readsAFileAsSpreadsheetsSaveIt(String charset, String lines) throws Exception {
    Files.writeString(
        directory.resolve("assets.csv"), lines.replace("|", "\r\n"), Charset.forName(charset));
    fixture.route(LOOKUP);
    fixture.send("in", json("{'device':'p1'}"));
    assertThat(fixture.rows()).containsExactly("{'device':'p1','site':'Süd','kw':1.5}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          device,a|p1,1|p2,2|p1,3 -> lines 2 and 4 both have the key 'p1'
          id,a|p1,1 -> line 1 has 'id, a'; set column
          | -> it is empty
          device,a,A|p1,1,2 -> 'A' comes twice
          device,a,b|p1,1|p2,1,2 -> line 2: it has 2 cells
          device,a|p1,1,5|p2,1 -> line 2: it has 3 cells
          device,a|p1,1|a,device|2,p2 -> line 3: it is a second header
          device;a|p1;1.234 -> set decimal_mark to "," or "." in lookup
          device,a|p1,Süd -> set charset in lookup
          device,a|p1,"x -> not CSV
          """)
  void aFileThatCouldGiveAWrongValueIsALoadError(String lines, String advice) throws IOException {
    Files.writeString(
        directory.resolve("assets.csv"), lines.replace("|", "\n"), Charset.forName("windows-1252"));
    assertThatThrownBy(() -> fixture.route(LOOKUP))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("headwater.yaml:1: ", "assets.csv: ", advice);
  }

  @Test
  void aFileMayNameItsCharsetAndMark() throws Exception {
    Files.writeString(
        directory.resolve("assets.csv"),
        "device;a;b\np1;Süd;1.234",
        Charset.forName("windows-1252"));
    fixture.route(LOOKUP.replace("}", ", charset: windows-1252, decimal_mark: ','}"));
    fixture.send("in", json("{'device':'p1'}"));
    assertThat(fixture.rows()).containsExactly("{'device':'p1','a':'Süd','b':1234}");
  }

  @Test
  void aCorrectedFileHelpsTheBacklogAndOutlivesItsRoute() throws Exception {
    fixture.route(LOOKUP + ", compute: {w: gain * 2}");
    fixture.send("in", json("{'device':'p3'}"));
    String before = fixture.shaper.fingerprint();
    save("device,gain\np3,4\n");
    fixture.route(LOOKUP + ", compute: {w: gain * 2}");
    assertThat(fixture.shaper.fingerprint()).isNotEqualTo(before);
    assertThat(fixture.store.queue().state(StoredRoutes.LOOKUPS)).hasSize(1);

    Files.delete(directory.resolve("assets.csv"));
    assertThatThrownBy(() -> fixture.route(LOOKUP))
        .hasMessageContaining("assets.csv: no such file");
    fixture.routes("");
    assertThat(fixture.rows()).containsExactly("{'device':'p3','gain':4,'w':8}");
  }

  @Test
  void anExportCarriesTheFileAndNoForgedCell() throws Exception {
    fixture.route(LOOKUP);
    fixture.send("in", json("{'device':'p1'}"));
    QueuedRecord record = fixture.records().get(0);
    Shaper other = Shaper.open(List.of(), new MemoryFixture().queue());
    other.adopt(fixture.store.queue().state(Shaper.NAMESPACE));
    assertThatThrownBy(() -> other.shape(record)).hasMessageContaining("has not kept");
    String before = other.fingerprint();
    other.adopt(Shaper.definitionsIn(fixture.store.queue()));
    assertThat(other.shape(record).row().json()).asString(UTF_8).contains("north");
    assertThat(other.fingerprint()).isNotEqualTo(before);

    byte[] stored = fixture.store.queue().state(StoredRoutes.LOOKUPS).values().iterator().next();
    assertThat(LookupTable.decode(stored)).isNotNull();
    assertThat(
            LookupTable.decode(
                new String(stored, UTF_8).replace("\"north\"", "1,\"x\":2").getBytes(UTF_8)))
        .isNull();
  }

  @Test
  void filesAreBoundedAloneTogetherAndAfterTheirRoutes() throws Exception {
    save("x".repeat(5 << 20));
    assertThatThrownBy(() -> fixture.route(LOOKUP)).hasMessageContaining("larger than 4");
    for (String name : List.of("a", "b", "c")) {
      String wide =
          IntStream.range(0, 60)
              .mapToObj(i -> i + "," + name.repeat(50_000) + "\n")
              .collect(Collectors.joining());
      Files.writeString(directory.resolve(name), "device,text\n" + wide);
      fixture.routes(route(name));
      fixture.send(name, "{}");
    }
    assertThatThrownBy(() -> fixture.routes(route("a") + "," + route("b") + "," + route("c")))
        .hasMessageContaining("together");
    fixture.routes("");
    assertThat(fixture.store.queue().state(StoredRoutes.LOOKUPS)).hasSize(2);
    assertThatThrownBy(() -> fixture.shaper.shape(fixture.records().get(0)))
        .hasMessageContaining("has not kept");
    assertThat(fixture.shaper.shape(fixture.records().get(2)).row().json())
        .asString(UTF_8)
        .contains("text");
  }

  private static String route(String name) {
    return "{match: %s, table: main.iot.rows, lookup: {file: %s, key: device}}"
        .formatted(name, name);
  }

  private void save(String csv) throws IOException {
    Files.writeString(directory.resolve("assets.csv"), csv);
  }
}
