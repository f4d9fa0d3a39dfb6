package io.headwater.app.cli;

import io.headwater.app.cli.context.CliCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Prints the completion script for bash and zsh: source <(headwater completion)")
final class CompletionCommand extends CliCommand implements Runnable {
  @Override
  public void run() {
    out().println(AutoComplete.bash("headwater", spec.root().commandLine()));
  }
}
