package io.headwater.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.Adapters;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.config.LocalFiles;
import io.headwater.app.fleet.FleetFile;
import io.headwater.core.config.ConfigException;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's quick start, every sample config and every link, as they are written. */
class DocsTest {
  private static final Map<String, String> CREDENTIALS =
      Map.of(
          "DATABRICKS_CLIENT_ID",
          "id",
          "DATABRICKS_CLIENT_SECRET",
          "secret",
          "OPCUA_PASSWORD",
          "secret");

  @TempDir Path directory;

  @Test
  void theQuickStartWorks() throws IOException {
    List.of("curl", "mosquitto_pub", "kcat").forEach(Needs::program);
    Needs.that(
        IntStream.of(1883, 4317, 8080, 9092, 9600).allMatch(DocsTest::isFree),
        "needs the default ports to be free");
    Files.createSymbolicLink(directory.resolve("headwater"), Program.CHECKOUT.resolve("headwater"));
    List<String> steps = Docs.blocks(Program.CHECKOUT.resolve("README.md"), "sh");
    assertThat(steps.get(0)).contains("./headwater run");
    String run =
        steps
            .get(0)
            .lines()
            .filter(line -> line.startsWith("./headwater run"))
            .findFirst()
            .orElseThrow();

    try (Program gateway = shell(run)) {
      Await.until(
          "the gateway is ready",
          () -> gateway.output().contains("./headwater status") || !gateway.process().isAlive());
      assertThat(gateway.output())
          .contains("DuckDB under " + directory.toRealPath().resolve("data"));
      assertThat(shell(steps.get(1)).finish().ok())
          .containsPattern("tank-1 +1.82")
          .containsPattern("tank-2 +0.64")
          .containsPattern("tank-3 +2.07");
      // The commands are indented, and log lines may follow them.
      String toPaste =
          gateway
              .output()
              .substring(gateway.output().indexOf("  curl"))
              .lines()
              .filter(line -> line.startsWith(" "))
              .collect(Collectors.joining("\n"));
      assertThat(shell(toPaste).finish().ok())
          .containsPattern("tank-7 +1.82")
          .containsPattern("main.iot.readings +ok +4 +4");
    }
  }

  @Test
  void everySampleConfigLoads() throws IOException, ConfigException {
    List<Path> examples = filesIn("examples");
    assertThat(examples).isNotEmpty();
    for (Path example : examples) {
      ConfigLoader.load(example, CREDENTIALS);
    }
    int samples = 0;
    for (Path page : pages()) {
      for (String sample : Docs.blocks(page, "yaml")) {
        if (sample.startsWith("# A fleet file")) {
          // It goes with the config in the sample before it.
          Path local = directory.resolve(page.getFileName() + "." + (samples - 1));
          LocalFiles.read(local, CREDENTIALS, Adapters.BUILT_IN)
              .with(new FleetFile(sample.getBytes(StandardCharsets.UTF_8)));
          continue;
        }
        String whole = sample.contains("destinations:") ? sample : sample + GatewayProcess.LOCAL;
        ConfigLoader.load(
            Files.writeString(directory.resolve(page.getFileName() + "." + samples++), whole),
            CREDENTIALS);
      }
    }
    assertThat(samples).isGreaterThan(2);
  }

  @Test
  void everyLinkBetweenPagesLeadsSomewhere() throws IOException {
    List<Path> pages = new ArrayList<>(pages());
    pages.add(Program.CHECKOUT.resolve("CHANGELOG.md"));
    List<Link> broken = new ArrayList<>();
    for (Path page : pages) {
      for (Link link : links(page)) {
        if (!Files.exists(link.target())
            || (!link.anchor().isEmpty() && !headings(link.target()).contains(link.anchor()))) {
          broken.add(link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theIndexListsEveryPage() throws IOException {
    Path index = Program.CHECKOUT.resolve("docs/README.md");
    List<Path> pages =
        filesIn("docs").stream()
            .filter(file -> file.toString().endsWith(".md") && !file.equals(index))
            .map(Path::normalize)
            .toList();
    assertThat(links(index)).map(Link::target).containsAll(pages);
  }

  @Test
  void thePagesForContributorsNameOnlyClassesThatExist() throws IOException {
    Set<String> classes;
    try (Stream<Path> files =
        Files.find(Program.CHECKOUT, 20, (file, kind) -> file.toString().contains("/src/"))) {
      classes =
          files
              .map(file -> String.valueOf(file.getFileName()))
              .filter(name -> name.endsWith(".java"))
              .collect(Collectors.toSet());
    }
    for (String page : List.of("docs/architecture.md", "docs/internals/testing.md")) {
      String text = Files.readString(Program.CHECKOUT.resolve(page));
      assertThat(Pattern.compile("`([A-Z][a-z]\\w*)[`.]").matcher(text).results())
          .map(found -> found.group(1) + ".java")
          .isNotEmpty()
          .allMatch(classes::contains);
    }
  }

  /** The anchor is empty in a link to a whole file. */
  private record Link(Path page, Path target, String anchor) {}

  private static List<Link> links(Path page) throws IOException {
    return Pattern.compile("]\\(([\\w./-]*)#?([\\w-]*)\\)")
        .matcher(Files.readString(page))
        .results()
        .map(
            link -> {
              Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
              return new Link(page, target.normalize(), link.group(2));
            })
        .toList();
  }

  private static List<Path> pages() throws IOException {
    return Stream.concat(Stream.of(Program.CHECKOUT.resolve("README.md")), filesIn("docs").stream())
        .filter(page -> page.toString().endsWith(".md"))
        .toList();
  }

  private static List<String> headings(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .toList();
  }

  private Program shell(String script) {
    return new Program(directory, Map.of(), "", List.of("sh", "-ec", script));
  }

  private static List<Path> filesIn(String name) throws IOException {
    try (Stream<Path> files = Files.walk(Program.CHECKOUT.resolve(name))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException busy) {
      return false;
    }
  }
}
