package io.headwater.app.cli.control;

import io.headwater.app.access.ClientImport;
import io.headwater.app.access.ClientSheet;
import io.headwater.app.access.ClientsFile;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.InputFiles;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Adds all the clients of a CSV file, or none. Its columns are name, and any of tables,"
            + " topics, subscribe and secret. It is safe to repeat.")
final class ClientImportCommand extends CliCommand implements Callable<Integer> {
  private static final int MAX_BYTES = 16 * Sizes.MB;
  private static final int MAX_PROBLEMS_SHOWN = 20;
  private static final int PROGRESS_ROWS = 500;

  @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
  Path file;

  @Option(
      names = "--tables",
      split = ",",
      paramLabel = "PATTERN",
      description = "The tables of each client for which the file names none.")
  List<String> tables = List.of();

  @Option(
      names = "--replace",
      description = "Changes the listed clients that differ, which ends their connections.")
  boolean replace;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "A new file for the secrets that are made. Default: FILE-secrets.csv.")
  @Nullable Path secretsFile;

  @Override
  public Integer call() throws ConfigException, IOException {
    try {
      tables.forEach(TableGrant::requirePattern);
    } catch (IllegalArgumentException e) {
      throw usageError(e.getMessage());
    }
    ClientEditor editor = ClientEditor.of(this);
    ClientSheet sheet = readSheet();
    if (!sheet.otherColumns().isEmpty()) {
      List<String> quoted = sheet.otherColumns().stream().map(Text::quote).toList();
      err().println("These columns are not read: " + String.join(", ", quoted) + ".");
    }
    boolean isSlow = sheet.rows().stream().anyMatch(row -> !row.secret().isEmpty());
    ClientImport plan =
        new ClientImport(
            sheet,
            new ClientsFile(editor.location()).read(),
            editor.namesInConfig(),
            tables,
            replace,
            done -> {
              if (isSlow && done % PROGRESS_ROWS == 0) {
                err().println(done + " so far...");
              }
            });
    requireNone(plan.problems());
    String secrets = plan.secretsCsv();
    Map<Path, String> files = secrets.isEmpty() ? Map.of() : Map.of(secretsFile(), secrets);
    SecretFiles.writeBefore(files, () -> editor.edit(plan::applyTo));
    String counts = "Clients: %d added, %d changed, %d unchanged.";
    out().println(counts.formatted(plan.added(), plan.changed(), plan.unchanged()));
    for (Path written : files.keySet()) {
      out().println("The new secrets are in " + written + ", and nowhere else.");
    }
    editor.tellGateway();
    return 0;
  }

  private ClientSheet readSheet() throws IOException {
    try (InputStream in = InputFiles.open(file)) {
      try {
        byte[] bytes = in.readNBytes(MAX_BYTES);
        if (in.read() >= 0) {
          throw new IOException("it is larger than " + Sizes.format(MAX_BYTES));
        }
        return ClientSheet.read(bytes);
      } catch (IOException e) {
        throw new IOException(file + " was not imported: " + e.getMessage(), e);
      }
    }
  }

  private void requireNone(SortedMap<Integer, String> problems) throws IOException {
    problems.entrySet().stream()
        .limit(MAX_PROBLEMS_SHOWN)
        .map(problem -> "%s, line %d: %s".formatted(file, problem.getKey(), problem.getValue()))
        .forEach(line -> err().println(Text.printable(line)));
    if (!problems.isEmpty()) {
      String count = problems.size() == 1 ? "1 line has" : problems.size() + " lines have";
      throw new IOException("no client was imported, since " + count + " a problem");
    }
  }

  /** An earlier import's file may hold the only copy of its secrets, so the next gets a number. */
  private Path secretsFile() {
    if (secretsFile != null) {
      return secretsFile;
    }
    boolean isFile = Files.isRegularFile(file) && !file.startsWith("/dev");
    String stem = isFile ? file.toString().replaceFirst("\\.\\w+$", "") : "clients";
    Path free = Path.of(stem + "-secrets.csv");
    for (int number = 2; Files.exists(free, LinkOption.NOFOLLOW_LINKS); number++) {
      free = Path.of(stem + "-secrets-" + number + ".csv");
    }
    return free;
  }
}
