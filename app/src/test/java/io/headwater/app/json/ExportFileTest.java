package io.headwater.app.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportFileTest {
  private static final TableRecord RECORD =
      new TableRecord(
          new TableName("a.b.c"),
          new QueuedRecord(
              7,
              new RecordId(new UUID(1, 2), 3),
              new Envelope(
                  new Sender(Protocol.KAFKA, "é\n", "client"),
                  "source 🌡",
                  List.of(
                      new Header(Envelope.KEY_HEADER, new byte[] {-1}), Header.of("unit", "°C")),
                  new Routing("a.b.c", "tele/#", RawFormat.RAW, List.of()),
                  new Receipt(
                      1_772_608_500_000_001L, new UUID(3, 4), -9, Receipt.ClockState.UNSYNCED)),
              new byte[] {0, -2}));

  @TempDir Path directory;
  private String text;

  @BeforeEach
  void export() {
    ExportFile export = new ExportFile();
    List<JsonNode> lines =
        new ArrayList<>(
            List.of(
                ExportFile.header(new UUID(5, 6), false, Map.of()),
                RecordJson.of(RECORD),
                RecordJson.of(RECORD)));
    lines.forEach(export::add);
    lines.add(export.trailer());
    text = lines.stream().map(line -> line + "\n").collect(Collectors.joining());
  }

  @Test
  void aRecordComesBackWholeAlsoAfterATripThroughWindows() throws IOException {
    for (String saved : List.of(text, "\uFEFF" + text.replace("\n", "\r\n") + "\r\n")) {
      assertThat(read(saved, false)).usingRecursiveComparison().isEqualTo(List.of(RECORD, RECORD));
    }
  }

  @Test
  void aFileThatIsCutAnywhereIsRefusedUnlessAPartWillDo() throws IOException {
    for (int length = 0; length < text.length() - 1; length += 7) {
      String cut = text.substring(0, length).replaceFirst("\\p{Cs}$", "");
      assertThatThrownBy(() -> read(cut, false))
          .hasMessageMatching(".*(cut short|was not written by).*");
    }
    assertThat(read(text.substring(0, text.lastIndexOf("boot_id")), true)).hasSize(1);
  }

  @Test
  void aChangedRecordAndANewerFormatAreRefused() {
    assertThatThrownBy(
            () ->
                read(text.replace("0005-", "0007-").replace("000000000006", "000000000007"), false))
        .hasMessageContaining("changed or damaged");
    assertThatThrownBy(() -> read(text.replace("°C", "°F"), false))
        .hasMessageContaining("changed or damaged");
    assertThatThrownBy(() -> read(text.replace("export\":1", "export\":3"), true))
        .hasMessageContaining("newer Headwater");
  }

  @Test
  void aProtocolThatIsNotBuiltInIsImportedIfItsNameIsWellFormed() {
    JsonNode own = RecordJson.of(RECORD).put("protocol", "opc_ua");
    assertThat(RecordJson.of(RecordJson.parse(own))).isEqualTo(own);

    for (String bad : List.of("", "opc ua", "4g", "é", "x".repeat(33))) {
      assertThatThrownBy(() -> RecordJson.parse(RecordJson.of(RECORD).put("protocol", bad)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageStartingWith("a protocol is");
    }
  }

  private List<TableRecord> read(String saved, boolean partial) throws IOException {
    List<TableRecord> records = new ArrayList<>();
    ExportFile.read(
        Files.writeString(directory.resolve("export"), saved),
        partial,
        line -> records.add(RecordJson.parse(line)));
    return records;
  }
}
