package io.headwater.app.cli.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;

/** Asks before a step that should not be taken by mistake. */
public final class Confirmation {
  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask first.")
  boolean yes;

  public void requireToDiscard(PrintWriter err, String question) throws IOException {
    require(err, question + " This cannot be undone.", "nothing was discarded");
  }

  /** Throws, with {@code otherwise} as the outcome, unless the answer is yes. */
  public void require(PrintWriter err, String question, String otherwise) throws IOException {
    if (yes) {
      return;
    }
    err.print(question + " Type yes to go on: ");
    err.flush();
    String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (answer == null || !Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT))) {
      err.println();
      throw new IOException(otherwise + "; answer yes, or give --yes");
    }
  }
}
