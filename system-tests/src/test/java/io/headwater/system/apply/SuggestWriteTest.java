package io.headwater.system.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code table suggest --write} refuses. */
class SuggestWriteTest {
  private static final String LOCAL = "destinations: {local: {type: local}}\n";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "tele/a/SENSOR, tele/b/+, of 'tele/b/+'",
    "tele/a/SENSOR, +/b/SENSOR/#, of '+/b/SENSOR/#'",
    "a*b, tele/b/+, to a table's name",
    "tele/a/SENSOR, tele/+/STATE,",
    "tele/a/SENSOR, tele/+/SENSOR/{rest...},"
  })
  void aNewRouteTakesNoMessagesThatHaveATable(String source, String later, String refusal)
      throws IOException {
    // A fleet file's routes come last, as these do.
    Files.writeString(
        directory.resolve("later.yaml"), "routes: [{match: '" + later + "', table: a.b.c}]");
    Path payload = Files.writeString(directory.resolve("payload"), "{\"t\":1}");
    Site site = new Site(directory, LOCAL + "include: [routes.d/*.yaml, later.yaml]");

    Site.Outcome outcome =
        site.run("table", "suggest", "--write", "--yes", "--file=" + payload, "--source=" + source);

    if (refusal == null) {
      assertThat(outcome.exits(0)).contains("Wrote");
    } else {
      assertThat(outcome.exits(1)).contains(refusal);
      assertThat(directory.resolve("routes.d")).isEmptyDirectory();
    }
  }

  @Test
  @Tag("slow")
  void rootOpensNoDatabaseOfAnotherUser() throws IOException {
    Needs.that(System.getProperty("user.name").equals("root"), "needs root");
    Files.createDirectories(directory.resolve("data/local"));
    Files.setOwner(
        directory.resolve("data"),
        directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    Site site = new Site(directory, LOCAL + "unrouted_table: a.b.raw");

    assertThat(site.run("table", "suggest", "--write").exits(1)).contains("belongs to nobody");
  }
}
