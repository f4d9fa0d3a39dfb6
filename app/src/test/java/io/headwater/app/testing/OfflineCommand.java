package io.headwater.app.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A command that has run in this process, with no gateway. */
public record OfflineCommand(int status, String out, String err) {
  public static OfflineCommand run(Path config, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            Stream.concat(Stream.of(arguments), Stream.of("--config", config.toString()))
                .toArray(String[]::new));
    return new OfflineCommand(status, out.toString(), err.toString());
  }

  public String ok() {
    assertThat(status).as(err).isZero();
    return out;
  }
}
