package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.headwater.app.access.ClientImport;
import io.headwater.app.access.ClientSheet;
import io.headwater.app.access.ClientsFile;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.testing.OfflineCommand;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.config.ConfigException;
import io.headwater.core.testing.FreePorts;
import io.headwater.core.testing.TestClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ClientImportTest {
  @TempDir Path directory;
  private Path config;
  private ClientsFile file;

  @BeforeEach
  void writeConfig() throws IOException, ConfigException {
    String admin = "admin: {address: '127.0.0.1:" + FreePorts.next() + "'}";
    config = Files.writeString(directory.resolve("headwater.yaml"), admin);
    file = new ClientsFile(ConfigLoader.location(config, Map.of()));
  }

  static Stream<byte[]> savedForms() {
    return Stream.of(
        "name,tables,secret\n007,\"a.b.c,a.b.d\",1.50\n".getBytes(UTF_8),
        "\uFEFFName;Tables;Password;\r\n007;a.b.c,a.b.d;1.50;\r\n;;;\r\n".getBytes(UTF_8),
        "sep=;\nSite list\n\nClient name;Table;Secret\n# spare\n'007 ;\"a.b.c\na.b.d\";1.50"
            .getBytes(UTF_8),
        "secret\tname\ttables\r\n1.50\t007\u00A0\ta.b.c a.b.d\r\n".getBytes(UTF_16),
        ",name,place,tables,secret\r0,007,Zürich,a.b.c;a.b.d,1.50\r".getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void readsAFileAsSpreadsheetsSaveItAndKeepsItsText(byte[] saved) throws IOException {
    ClientSheet sheet = ClientSheet.read(saved);

    assertThat(sheet.problems()).isEmpty();
    assertThat(sheet.rows())
        .map(row -> row.name() + " " + row.tables() + " " + row.secret())
        .containsExactly("007 [a.b.c, a.b.d] 1.50");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "pump 2,a.b.c,,             | line 3: a client's name has",
        "pump-1,a.b.c,,             | line 3: 'pump-1' is on line 2 too",
        ",a.b.c,,                   | line 3: it has no name",
        "pump-2,,,                  | line 3: it names no tables",
        "pump-2,readings,,          | line 3: 'readings' can match no table",
        "pump-2,a.b.c,a/#/b,        | line 3: 'a/#/b' is no topic filter",
        "pump-2,a.b.c,a/b,hun,ter2  | line 3: cell 5 has no heading",
        "8.61234E+14,a.b.c,,        | line 3: a spreadsheet has taken the cell for name",
        "#NAME?,a.b.c,,             | line 3: a spreadsheet has taken the cell for name",
        "pump-2,a.b.c,,1.23457E+19  | line 3: a spreadsheet has taken the cell for secret",
        "pump-2,a.b.c,,hünter2      | line 3: the cell for secret is not in UTF-8",
        "Total,*,,                  | line 3: it looks like a total",
        "name,topics,tables,secret  | line 3: it is a second header",
        "pump-2,\"a.b.c,,           | it is not CSV below line 2"
      })
  void oneBadLineIsNamedAndNothingIsImported(String line, String problem) throws IOException {
    String csv = "name,tables,topics,secret\npump-1,a.b.c,,\n" + line + "\n";

    OfflineCommand refused = run(csv.getBytes(ISO_8859_1));

    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err().replace('"', '\'')).contains(problem).doesNotContain("ter2");
    assertThat(file.read()).isEmpty();
    assertThat(directory.resolve("site-secrets.csv")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({"topcis, topics", "MQTT topics, topics", "pasword, secret", "subscribes, subscribe"})
  void aMisspeltColumnIsNotPassedOver(String heading, String meant) throws IOException {
    assertThat(run("name,tables,sector," + heading + "\npump,*,north,a\n").err())
        .contains("line 1", "call it " + meant);
  }

  @Test
  void theSecretsThatAreMadeGoToAPrivateFileThatHoldsNoFormula() throws IOException {
    OfflineCommand done =
        run("name,secret,notes\n-A1,,x\n@SUM,,\nboiler,hunter2,\n", "--tables=main.iot.*");

    Path secrets = directory.resolve("site-secrets.csv");
    assertThat(done.ok()).contains("3 added", secrets.toString());
    assertThat(done.err()).contains("not read", "notes");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secrets)))
        .isEqualTo("rw-------");
    List<String[]> lines = Files.readAllLines(secrets).stream().map(one -> one.split(",")).toList();
    assertThat(lines).map(cells -> cells[0]).containsExactly("name", "'-A1", "'@SUM");
    assertThat(file.read().get("-A1").hasSecret(lines.get(1)[1])).isTrue();
    assertThat(file.read().get("boiler").hasSecret("hunter2")).isTrue();
    assertThat(Files.readString(directory.resolve("data/clients.json")) + done.out() + done.err())
        .doesNotContain("hunter2", lines.get(1)[1]);
    assertThat(run(Files.readAllBytes(secrets)).ok()).contains("2 unchanged");
  }

  @Test
  void aRepeatChangesNothingAndALongerFileAddsOnlyItsNewClients() throws IOException {
    String csv =
        IntStream.range(0, 3000)
            .mapToObj(number -> "pump-" + number + ",a.b.c,\n")
            .collect(Collectors.joining("", "name,tables,secret\nboiler,*,hunter2\n", ""));
    run(csv).ok();
    OfflineCommand.run(config, "client", "rotate", "boiler").ok();
    Map<String, Client> first = file.read();
    String secrets = Files.readString(directory.resolve("site-secrets.csv"));

    assertThat(run(csv).ok()).contains("0 added, 0 changed, 3001 unchanged").doesNotContain("csv");
    assertThat(run(csv + "valve,*,\n").ok()).contains("1 added", "site-secrets-2.csv");

    assertThat(file.read().entrySet())
        .filteredOn(one -> !one.getValue().equals(first.get(one.getKey())))
        .map(Map.Entry::getKey)
        .containsExactly("valve");
    assertThat(Files.readString(directory.resolve("site-secrets.csv"))).isEqualTo(secrets);
    assertThat(Files.readAllLines(directory.resolve("site-secrets-2.csv"))).hasSize(2);
  }

  @Test
  void aListedClientChangesOnlyWhenAskedAndOnlyInTheFilesColumns() throws IOException {
    run("name,tables,topics,subscribe,secret\npump,a.b.c,pumps/#,cmd/#,hunter2\n").ok();

    assertThat(run("name,secret\npump,other\n").err()).contains("line 2", "another secret");
    assertThat(run("name,tables,subscribe\npump,a.b.d,\n").err()).contains("other grants");
    assertThat(run("name,tables,subscribe\npump,a.b.d,\n", "--replace").ok()).contains("1 changed");

    Client pump = file.read().get("pump");
    assertThat(pump.hasSecret("hunter2")).isTrue();
    assertThat(List.of(pump.tables(), pump.topics(), pump.subscriptions()))
        .hasToString("[[a.b.d], [pumps/#], []]");
  }

  @Test
  void noCommandHidesAClientOfTheConfigUnasked() throws IOException {
    String clients = "\nclients: {pump: {secret_hash: '%s', tables: [a.b.c]}}";
    Files.writeString(
        config, Files.readString(config) + clients.formatted(SecretHash.ofNoSecret().text()));
    OfflineCommand.run(config, "tls", "init").ok();

    assertThat(
            List.of(
                run("name,tables\npump,*\n"),
                OfflineCommand.run(config, "tls", "issue", "pump", "--out=" + directory),
                OfflineCommand.run(config, "client", "rotate", "pump")))
        .allMatch(refused -> refused.err().contains("pump is a client of the config"));
    assertThat(file.read()).isEmpty();
  }

  @Test
  void aRowWithASubscriptionAndNoTablesOnlySubscribes() throws IOException {
    run("name,tables,subscribe\nscreen,,alarms/#\npump,,\n", "--tables=a.b.c").ok();

    assertThat(file.read().values())
        .map(Client::tables)
        .containsExactly(List.of("a.b.c"), List.of());
  }

  @Test
  void secretsAndClientsAreStoredTogetherOrNotAtAll() throws IOException {
    Path taken = Files.writeString(directory.resolve("taken.csv"), "mine");
    assertThat(run("name,tables\npump,*\n", "--out", taken.toString()).err()).contains("exists");
    assertThat(taken).hasContent("mine");
    assertThat(file.read()).isEmpty();

    Files.createDirectories(directory.resolve("data/clients.json.new/in-the-way"));
    assertThat(run("name,tables\npump,*\n").status()).isEqualTo(1);
    assertThat(directory.resolve("site-secrets.csv")).doesNotExist();
  }

  @Test
  void aClientThatWasAddedMeanwhileIsNotOverwritten() throws IOException {
    ClientSheet sheet = ClientSheet.read("name\npump\n".getBytes(UTF_8));
    ClientImport plan = new ClientImport(sheet, Map.of(), Set.of(), List.of("*"), true, done -> {});
    Map<String, Client> listed = new HashMap<>(Map.of("pump", TestClients.client("pump", "*")));

    assertThatIOException().isThrownBy(() -> plan.applyTo(listed)).withMessageContaining("again");
  }

  @Test
  void aFileOfTooManyClientsIsRefused() {
    byte[] csv = ("name\n" + "pump\n".repeat(ClientSheet.MAX_ROWS + 1)).getBytes(UTF_8);

    assertThatIOException().isThrownBy(() -> ClientSheet.read(csv)).withMessageContaining("50000");
  }

  private OfflineCommand run(String csv, String... options) throws IOException {
    return run(csv.getBytes(UTF_8), options);
  }

  private OfflineCommand run(byte[] csv, String... options) throws IOException {
    Path sheet = Files.write(directory.resolve("site.csv"), csv);
    Stream<String> command = Stream.of("client", "import", sheet.toString());
    return OfflineCommand.run(
        config, Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }
}
