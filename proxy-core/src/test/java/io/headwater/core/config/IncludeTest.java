package io.headwater.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncludeTest {
  @TempDir Path directory;

  @Test
  void listsFollowTheIncludingFileInTheOrderOfThePatternsAndThenOfTheNames() throws Exception {
    for (String name : List.of("b", "10", "9", "a", "B", "z")) {
      write("d/" + name + ".yaml", "items: [{name: '" + name + "'}]");
    }
    write("d/a.yaml", "items: [{name: a}]\ninclude: ../more/*/x.yaml");
    write("more/one/x.yaml", "items: [{name: nested}]");
    write("more/two/y.yaml", "items: [{name: unmatched}]");

    Section root = root("include: [d/z.yaml, d/*.yaml]\nitems: [{name: main}]");

    assertThat(names(root)).containsExactly("main", "z", "10", "9", "B", "a", "nested", "b");
  }

  @Test
  void aWildcardSkipsLeftoversFoldersAndTheMainFileAndMayMatchNothing() throws Exception {
    for (String name :
        List.of(".a.yaml", "._a.yaml", "#a.yaml#", "a.yaml~", "a.yaml.bak", "a.yaml.dpkg-old")) {
      write(name, "not: [valid");
    }
    write("a.yaml", "\uFEFFitems:\r\n  - name: a\r\n");
    write("blank.yaml", "# items: []\n");
    write("folder/x", "");

    assertThat(names(root("include: ['*', missing/*.yaml]\nitems:"))).containsExactly("a");
  }

  @Test
  void mappingsAreJoinedByNameAndEachPathStartsFromItsOwnFile() throws Exception {
    write("d/a.yaml", "things: {b: {file: x.csv}}\ntables: [t2]\nsingle: 1");

    Section root = root("include: d/a.yaml\nthings: {a: {file: x.csv}}\ntables: [t1]");

    Section things = root.section("things");
    assertThat(things.section("a").path("file")).isEqualTo(directory.resolve("x.csv"));
    assertThat(things.section("b").path("file")).isEqualTo(directory.resolve("d/x.csv"));
    assertThat(root.values("tables", Function.identity())).containsExactly("t1", "t2");
    assertThat(root.written("single")).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          one: 1            | one: 2             | a.yaml:2: 'one' is set at MAIN:2 too
          one: 1            | one: [2]           | a.yaml:2: 'one' is set at MAIN:2 too
          things: {x: {}}   | things: {x: {}}    | a.yaml:2: 'x' in things is set at MAIN:2 too
          vars: {x: 1}      | vars: {x: 1}       | a.yaml:2: the var x is set at MAIN:2 too
          one: 1            | typo: 1            | a.yaml:2: unknown key 'typo'
          one: 1            | items: [{}]        | a.yaml:2: an item needs the key name
          items: []         | items: {a: 1}      | a.yaml:2: items must be a list
          one: 1            | items: [a: b: c]   | a.yaml:2: not valid YAML
          one: 1            | include: main.yaml | a.yaml:2: MAIN would include itself
          one: 1            | include: b.yaml    | b.yaml: no such file
          one: 1            | include: .         | is not a file
          one: 1            | include: '**/x'    | a.yaml:2: include cannot have '**/x'
          one: 1            | include: 'a[b'     | a bracket is not closed
          """)
  void anErrorNamesTheIncludedFileAndItsLine(String main, String included, String error)
      throws IOException {
    write("a.yaml", "# a comment\n" + included);

    assertThatThrownBy(
            () -> {
              Section root = root("include: a.yaml\n" + main);
              root.allow("include", "vars", "one", "things", "items").section("things");
              names(root);
            })
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(error.replace("MAIN", directory.resolve("main.yaml").toString()));
  }

  @Test
  void aLinkThatLeadsNowhereIsAnErrorAndOneToTheMainFileIsACycle() throws IOException {
    Files.createSymbolicLink(directory.resolve("gone.yml"), directory.resolve("nowhere"));
    Files.createSymbolicLink(directory.resolve("self"), directory.resolve("main.yaml"));

    assertThatThrownBy(() -> root("include: '*.yml'"))
        .hasMessageEndingWith("gone.yml: no such file");
    assertThatThrownBy(() -> root("include: self")).hasMessageContaining("would include itself");
  }

  @Test
  void theDepthTheNumberAndTheSizeOfTheFilesAreBounded() throws IOException {
    for (int i = 0; i <= 1000; i++) {
      write("many/" + i, "include: '" + (i + 1) + "'");
    }
    write("large", "#".repeat((4 << 20) + 1));

    assertThatThrownBy(() -> root("include: many/0")).hasMessageContaining("at most 8 deep");
    assertThatThrownBy(() -> root("include: many/*")).hasMessageContaining("more than 1000 files");
    assertThatThrownBy(() -> root("include: large")).hasMessageContaining("4MB in all");
  }

  @Test
  void theIdIsThatOfTheFilesOneAfterTheOther() throws Exception {
    write("a.yaml", "one: 1\n");
    ConfigFile file = new ConfigFile(write("main.yaml", "include: a.yaml\n"), Map.of());
    file.root();

    String sum = Program.run(directory, "include: a.yaml\none: 1\n", "openssl", "sha256").ok();
    assertThat(file.id()).hasSize(12);
    assertThat(sum).contains("= " + file.id());
  }

  private static List<String> names(Section root) throws ConfigException {
    List<String> names = new ArrayList<>();
    for (Section item : root.list("items", "an item")) {
      names.add(item.require("name", Function.identity()));
    }
    return names;
  }

  private Section root(String main) throws IOException, ConfigException {
    return new ConfigFile(write("main.yaml", main), Map.of()).root();
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    return Files.writeString(directory.resolve(name), text);
  }
}
