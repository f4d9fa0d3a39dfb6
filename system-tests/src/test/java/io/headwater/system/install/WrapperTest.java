package io.headwater.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the Debian package's command as if for root, with programs that only say who they are. */
class WrapperTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "'', status, service:",
    "'', table apply, service:",
    "'', table suggest, service:",
    "'', status --config other.yaml, root:",
    "'', table apply --credentials token.txt, root:",
    "'', --config headwater.yaml table apply --yes --credentials=token.txt, root:",
    "'', table --config=headwater.yaml suggest --write, root:",
    "'', --config headwater.yaml tls issue pump, root:",
    "dapi1, table apply, root:dapi1",
    "dapi1, status, service:"
  })
  void theServicesUserNeverHoldsAnOperatorsCredentials(
      String token, String arguments, String expected) throws IOException {
    program("id", "echo 0");
    program("setpriv", "echo service:$HEADWATER_OPERATOR_TOKEN");
    program("launcher", "echo root:$HEADWATER_OPERATOR_TOKEN");
    String wrapper =
        Files.readString(Program.CHECKOUT.resolve("packaging/src/main/deb/root/usr/bin/headwater"))
            .replace("/etc/headwater", directory.toString())
            .replace("/usr/lib/headwater/bin/headwater", "launcher");
    List<String> command = new ArrayList<>(List.of("sh", "-c", wrapper, "headwater"));
    command.addAll(List.of(arguments.split(" ", -1)));
    Map<String, String> environment =
        Map.of("PATH", directory + ":/usr/bin:/bin", "HEADWATER_OPERATOR_TOKEN", token);

    assertThat(new Program(directory, environment, "", command).finish().ok().strip())
        .isEqualTo(expected);
  }

  private void program(String name, String script) throws IOException {
    Path file = Files.writeString(directory.resolve(name), "#!/bin/sh\n" + script + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }
}
