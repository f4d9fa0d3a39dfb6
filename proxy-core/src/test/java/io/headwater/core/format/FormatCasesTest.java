package io.headwater.core.format;

import static io.headwater.core.testing.RouteFixture.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.route.config.RoutesReader;
import io.headwater.core.testing.RouteFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each folder below {@code src/test/resources/formats/FORMAT} as a test. The README there says
 * what a folder holds.
 */
class FormatCasesTest {
  private static final Path CASES = Path.of("src/test/resources/formats");

  @TempDir private Path scratch;

  /** A format with no folder fails too. */
  @TestFactory
  List<DynamicTest> cases() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (PayloadFormat format : Formats.BUILT_IN.all()) {
      for (Path folder : list(CASES.resolve(format.label()), "")) {
        String name = CASES.relativize(folder).toString();
        tests.add(dynamicTest(name, folder.toUri(), () -> run(format, folder)));
      }
    }
    return tests;
  }

  private void run(PayloadFormat format, Path folder) throws Exception {
    Path file = folder.resolve("config.yaml");
    Section config =
        new ConfigFile(Files.exists(file) ? file : CASES.resolve("defaults.yaml"), Map.of())
            .root()
            .allow("source", "content_type", "routes");
    RouteFixture fixture = new RouteFixture(scratch);
    if (config.has("routes")) {
      fixture.start(RoutesReader.read(config, Formats.BUILT_IN, name -> name));
    } else {
      fixture.routes("{match: '#', table: %s, format: %s}".formatted(TABLE, format.label()));
    }
    Header[] headers =
        Stream.ofNullable(config.find("content_type", type -> Header.of("Content-Type", type)))
            .toArray(Header[]::new);

    for (Path input : list(folder, "input")) {
      fixture.send(config.get("source", source -> source, "in"), bytesOf(input), headers);
    }

    List<String> rows = new ArrayList<>();
    for (QueuedRecord record : fixture.records()) {
      rows.add(new String(fixture.shaper.shape(record).row().json(), UTF_8));
    }
    List<String> expected = linesOf(folder.resolve("expected.jsonl"));
    List<String> refusal = linesOf(folder.resolve("refusal.txt"));
    List<DeadLetter> letters = fixture.store.deadLetters();
    assertThat(expected.size() + refusal.size()).as("expected lines in %s", folder).isPositive();
    assertThat(letters).map(DeadLetter::reason).hasSize(refusal.isEmpty() ? 0 : 1);
    letters.forEach(letter -> assertThat(letter.reason()).contains(refusal));
    assertThat(rows).isEqualTo(expected);
  }

  private static List<Path> list(Path folder, String prefix) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.filter(path -> path.getFileName().toString().startsWith(prefix)).sorted().toList();
    }
  }

  private static byte[] bytesOf(Path input) throws IOException {
    return input.toString().endsWith(".hex")
        ? HexFormat.of().parseHex(Files.readString(input).replaceAll("\\s", ""))
        : Files.readAllBytes(input);
  }

  private static List<String> linesOf(Path file) throws IOException {
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }
}
