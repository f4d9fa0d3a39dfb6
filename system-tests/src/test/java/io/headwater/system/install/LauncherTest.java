package io.headwater.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launchers on systems that this is not, which scripts on the PATH act out. */
class LauncherTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Linux armv7l  | 32 | glibc 2.36 | a 32-bit system (Linux armv7l)
          Linux aarch64 | 32 | glibc 2.36 | a 32-bit system on a 64-bit kernel
          Linux x86_64  | 64 | glibc 2.36 | for arm64, and this machine needs the one for amd64
          Darwin arm64  | 64 | glibc 2.36 | for Linux on arm64, and this is Darwin arm64
          Linux aarch64 | 64 | glibc 2.33 | has glibc 2.33, and Headwater needs 2.34
          Linux aarch64 | 64 | glibc 2.5  | has glibc 2.5, and Headwater needs 2.34
          Linux aarch64 | 64 | ''         | has musl
          """)
  void namesWhatIsWrongWithTheSystem(String machine, int bits, String libc, String message)
      throws IOException {
    actOut(machine, bits, libc);

    assertRefused(launch("status"), message);
  }

  @ParameterizedTest
  @CsvSource({
    "JAVA_VERSION=\"11.0.2\", is 11.0.2",
    "JAVA_VERSION=\"16\", is 16",
    "OS_ARCH=\"arm\", a 32-bit Java",
    "'', is 1.8.0_392"
  })
  void namesWhatIsWrongWithJava(String release, String message) throws IOException {
    actOut("Linux aarch64", 64, "glibc 2.34");
    script("jdk/bin/java", "echo 'openjdk version \"1.8.0_392\"' >&2");
    Files.writeString(directory.resolve("jdk/release"), release + "\n");

    assertRefused(launch("status"), message);
  }

  @ParameterizedTest
  @CsvSource({"run, false", "--config c run, false", "status, true", "--config run check, true"})
  void onlyTheGatewayGetsTheOptimizingCompiler(String arguments, boolean isShortLived)
      throws IOException {
    actOut("Linux aarch64", 64, "glibc 2.41");

    String options = launch(arguments.split(" ", -1)).ok();

    assertThat(options.contains("TieredStopAtLevel=1")).as(options).isEqualTo(isShortLived);
  }

  @Test
  void onlyAJavaThatKnowsHowIsToldToGiveMemoryBack() throws IOException {
    actOut("Linux aarch64", 64, "glibc 2.41");
    script("jdk/lib/server/libjvm.so", "UseSerialGC");
    assertThat(launch("run").ok()).doesNotContain("TrimNativeHeapInterval");
    script("jdk/lib/server/libjvm.so", "UseSerialGC TrimNativeHeapInterval");
    assertThat(launch("run").ok()).contains("-XX:TrimNativeHeapInterval=");
  }

  @Test
  void aCheckoutThatIsNotYoursIsNeverBuilt() throws IOException {
    Sandbox sandbox = new Sandbox(directory);
    String command = script("checkout/headwater", read("headwater")).toString();
    script("checkout/packaging/pom.xml", "");
    script("checkout/packaging/src/main/file", "");
    script("checkout/pom.xml", "");
    assertRefused(sandbox.run(command), "is not built, and you cannot write to it");

    Path built = script("checkout/packaging/target/headwater/bin/headwater", "echo ran");
    assertThat(sandbox.run(command)).isEqualTo(new Program.Result(0, "ran\n", ""));

    Files.setLastModifiedTime(built, FileTime.fromMillis(0));
    Program.Result stale = sandbox.run(command);
    assertThat(stale.ok()).isEqualTo("ran\n");
    assertThat(stale.err()).contains("older than the sources");
  }

  private void actOut(String machine, int bits, String libc) throws IOException {
    script("path/uname", "echo " + machine);
    script(
        "path/getconf",
        "if [ $1 = LONG_BIT ]; then echo %d; else echo %s | grep .; fi".formatted(bits, libc));
    script("path/ldd", "echo 'musl libc (aarch64)' >&2; exit 1");
    script("jdk/bin/java", "echo \"$@\"");
    Files.writeString(directory.resolve("jdk/release"), "JAVA_VERSION=\"21.0.4\"\n");
  }

  private Program.Result launch(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, script("home/bin/headwater", read("packaging/src/main/bin/headwater")) + "");
    Path natives = Files.createDirectories(directory.resolve("home/native"));
    Files.writeString(natives.resolve("architecture"), "arm64\n");
    Map<String, String> environment =
        Map.of(
            "PATH",
            directory.resolve("path") + ":" + System.getenv("PATH"),
            "JAVA_HOME",
            directory.resolve("jdk").toString(),
            "HEADWATER_JAVA_OPTS",
            "");
    return new Program(directory, environment, "", command).finish();
  }

  private Path script(String name, String body) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + body + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static String read(String file) throws IOException {
    return Files.readString(Program.CHECKOUT.resolve(file));
  }

  private static void assertRefused(Program.Result result, String message) {
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).startsWith("headwater: ").contains(message).hasLineCount(1);
  }
}
