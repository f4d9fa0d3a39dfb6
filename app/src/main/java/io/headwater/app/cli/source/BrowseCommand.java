package io.headwater.app.cli.source;

import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "browse",
    description = "Lists a source's nodes, or reads its points once, as YAML for the config.")
public final class BrowseCommand extends SourceCommand implements Callable<Integer> {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FROM",
      description = "The node, or the addresses, to list.")
  @Nullable String from;

  @Override
  public Integer call() throws ConfigException, IOException {
    source().browse(from, line -> out().println(Text.printable(line)));
    return 0;
  }
}
