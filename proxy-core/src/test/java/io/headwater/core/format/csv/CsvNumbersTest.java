package io.headwater.core.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The likelier reading of each cell, and the other. */
class CsvNumbersTest {

  @Test
  void everyCellKeepsItsSpellingAndItsNumberWhateverItsNeighbours(@TempDir Path directory)
      throws Exception {
    RouteFixture fixture = new RouteFixture(directory);
    fixture.route("format: csv");
    List<String> cells =
        List.of("1,2", "INF", "null", "1.10", "007", "+21.5", "1,234.5", "TRUE", ".5", "7", "a b");
    List<String> typed =
        List.of("1.2", "null", "null", "1.10", "7", "21.5", "1234.5", "true", "0.5", "7", "a b");
    List<String> lineEnds = List.of("\n", "\r", "\r\n", "\r\r\n", "\n\r", "\n \n");
    Random random = new Random(13);
    for (int round = 0; round < 500; round++) {
      String separator = List.of(",", ";", "\t").get(round % 3);
      StringBuilder csv = new StringBuilder(String.join(separator, "n", "a", "b"));
      List<Integer> picks = new ArrayList<>();
      for (int row = random.nextInt(4); row >= 0; row--) {
        csv.append(lineEnds.get(random.nextInt(lineEnds.size()))).append(row);
        for (int column = 0; column < 2; column++) {
          picks.add(random.nextInt(cells.size()));
          String cell = cells.get(picks.get(picks.size() - 1));
          csv.append(separator)
              .append(cell.contains(separator) || random.nextBoolean() ? "'" + cell + "'" : cell);
        }
      }
      int before = fixture.records().size();
      fixture.send("in", RouteFixture.json(csv.toString()));
      List<byte[]> records =
          fixture.records().stream().skip(before).map(QueuedRecord::payload).toList();
      assertThat(records).as("%s", csv).hasSize(picks.size() / 2);
      for (int i = 0; i < picks.size(); i++) {
        JsonSlice record = JsonSlice.of(records.get(i / 2));
        String key = i % 2 == 0 ? "a" : "b";
        List<String> readings = new ArrayList<>(List.of(record.find(key).text()));
        JsonSlice other = AlternateReadings.find(record, key);
        readings.add(other == null ? readings.get(0) : other.text());
        assertThat(readings)
            .as("%s", csv)
            .containsExactlyInAnyOrder(cells.get(picks.get(i)), typed.get(picks.get(i)));
      }
    }
  }
}
