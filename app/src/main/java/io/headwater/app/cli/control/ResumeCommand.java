package io.headwater.app.cli.control;

import io.headwater.app.api.ControlApi;
import io.headwater.app.api.ControlApi.PauseRequest;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "resume", description = "Starts forwarding again after `pause`.")
public final class ResumeCommand extends CliCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DESTINATION", arity = "0..1", description = "Default: all.")
  @Nullable String destination;

  @Override
  public Integer call() throws ConfigException, IOException {
    PauseRequest request = new PauseRequest(destination);
    out().println(Text.printable(admin().call(ControlApi.RESUME, request).message()));
    return 0;
  }
}
