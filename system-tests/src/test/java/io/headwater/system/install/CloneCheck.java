package io.headwater.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Builds the last commit from nothing, so it runs only by name: {@code -Dtest=CloneCheck}. */
class CloneCheck {
  @TempDir Path directory;

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void aFreshCloneBuildsItselfAndRunsTheDemo() throws IOException {
    Sandbox sandbox = new Sandbox(directory);
    Path clone = sandbox.home().resolve("a clone");
    Program.run(directory, "", "git", "clone", "file://" + Program.CHECKOUT, clone.toString()).ok();
    Files.writeString(clone.resolve(".mvn/maven.config"), "--offline\n");
    Program.run(directory, "", "chown", "-R", "nobody:", clone.toString()).ok();
    sandbox.copyMavenRepository(Path.of(System.getProperty("localRepository")));

    assertThat(sandbox.run(clone.resolve("headwater").toString(), "--version").ok())
        .contains(Archives.VERSION);
    sandbox.assertDemoPasses(clone.resolve("headwater"));
  }
}
