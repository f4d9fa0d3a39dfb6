package io.headwater.app.cli.demo;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "demo",
    description =
        "Sends a simulated fleet's readings to a gateway on temporary files and free ports, kills"
            + " it on the way, and checks that nothing acknowledged was lost.")
public final class DemoCommand implements Callable<Integer> {
  @Mixin CliCommand invocation;

  @Override
  public Integer call() throws ConfigException, IOException, InterruptedException {
    PrintWriter out = invocation.out();
    new Demo(out, result -> TextTable.print(out, result.columns(), result.rows())).run();
    return 0;
  }
}
