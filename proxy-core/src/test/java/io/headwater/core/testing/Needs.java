package io.headwater.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/**
 * What a test needs from the machine. Without it the test skips with the reason, or fails in CI.
 */
public final class Needs {
  private Needs() {}

  /** Needs a program on the PATH. */
  public static void program(String name) {
    boolean found =
        Pattern.compile(":")
            .splitAsStream(System.getenv("PATH"))
            .anyMatch(directory -> Files.isExecutable(Path.of(directory, name)));
    that(found, "needs the program " + name);
  }

  public static void that(boolean isMet, String reason) {
    if (System.getenv("CI") != null) {
      assertThat(isMet).as(reason).isTrue();
    }
    Assumptions.assumeTrue(isMet, reason);
  }
}
