package io.headwater.app.cli;

import io.headwater.app.cli.context.CliCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "completion",
    description = "Prints the completion script for bash and zsh: source <(headwater completion)")
final class CompletionCommand implements Runnable {
  @Mixin CliCommand invocation;

  @Override
  public void run() {
    invocation
        .out()
        .println(AutoComplete.bash("headwater", invocation.command.root().commandLine()));
  }
}
