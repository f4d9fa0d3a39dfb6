package io.headwater.app.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "completion",
    description = "Prints the completion script for bash and zsh: source <(headwater completion)")
final class CompletionCommand implements Runnable {
  @Mixin Invocation invocation;

  @Override
  public void run() {
    invocation
        .out()
        .println(AutoComplete.bash("headwater", invocation.command.root().commandLine()));
  }
}
