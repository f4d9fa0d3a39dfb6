package io.headwater.app.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;

/** Asks before records are discarded. */
final class Confirmation {
  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask first.")
  boolean yes;

  void require(PrintWriter err, String question) throws IOException {
    if (yes) {
      return;
    }
    err.print(question + " This cannot be undone. Type yes to go on: ");
    err.flush();
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (answer == null || !Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT))) {
      err.println();
      throw new IOException("nothing was discarded; answer yes, or give --yes");
    }
  }
}
