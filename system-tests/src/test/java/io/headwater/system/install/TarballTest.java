package io.headwater.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TarballTest {
  @TempDir Path directory;

  @Test
  void runsTheDemoThroughASymlinkFromAnAwkwardPlace() throws IOException {
    Sandbox sandbox = new Sandbox(directory);
    Path home = unpack(Archives.THIS_MACHINE, sandbox.home());
    Path link = Files.createSymbolicLink(directory.resolve("hw"), home.resolve("bin/headwater"));

    sandbox.assertDemoPasses(link);
  }

  @ParameterizedTest
  @CsvSource({"arm64, 183", "amd64, 62"})
  void hasOnlyItsOwnNativeLibrariesAndEveryLicence(String architecture, int elfMachine)
      throws IOException {
    Path home = unpack(architecture, Files.createDirectory(directory.resolve("opt")));

    List<Path> natives = list(home.resolve("native"), ".so");
    assertThat(natives).hasSameSizeAs(list(Program.LAUNCHER.resolveSibling("../native"), ".so"));
    assertThat(natives).contains(home.resolve("native/libjSerialComm.so"));
    for (Path library : natives) {
      try (InputStream in = Files.newInputStream(library)) {
        assertThat(in.readNBytes(19)[18] & 0xff).as(library.toString()).isEqualTo(elfMachine);
      }
    }
    for (Path jar : list(home.resolve("lib"), ".jar")) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        assertThat(zip.stream().map(ZipEntry::getName))
            .noneMatch(name -> name.matches(".*\\.(so|so_.*|dll|dylib|jnilib)"));
      }
    }
    assertThat(home.resolve("licenses/THIRD-PARTY.txt"))
        .content()
        .containsPattern("zerobus-ingest-sdk:\\S+\n +Databricks License +https:")
        .as("a licence that only a parent POM names")
        .containsPattern("io.netty:netty-common:\\S+\n +Apache")
        .doesNotContain("names no licence");
    assertThat(home.resolve("licenses")).isDirectoryRecursivelyContaining("glob:**/kafka*/NOTICE");
    assertThat(home.resolve("lib/classes.list")).content().contains("io/headwater/app/cli/Main");
  }

  private Path unpack(String architecture, Path into) throws IOException {
    String tarball = Archives.tarball(architecture).toString();
    Program.run(directory, "", "tar", "-xzf", tarball, "-C", into.toString()).ok();
    Path home = into.resolve("headwater-" + Archives.VERSION);
    assertThat(list(into, "")).containsExactly(home);
    return home;
  }

  private static List<Path> list(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
