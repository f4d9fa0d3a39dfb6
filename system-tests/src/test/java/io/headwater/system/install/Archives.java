package io.headwater.system.install;

import io.headwater.app.config.Config;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import java.nio.file.Path;

/** What {@code mvn package} left in packaging/target. */
final class Archives {
  static final String THIS_MACHINE = System.getProperty("os.arch").replace("aarch64", "arm64");

  /** From a package that no test shares, since its first loaded class gives it its manifest. */
  static final String VERSION = Config.class.getPackage().getImplementationVersion();

  private Archives() {}

  static Path tarball(String architecture) {
    return built("headwater-" + VERSION + "-linux-" + architecture + ".tar.gz");
  }

  static Path deb(String architecture) {
    return built("headwater_" + VERSION + "_" + architecture + ".deb");
  }

  private static Path built(String name) {
    Path archive = Program.CHECKOUT.resolve("packaging/target").resolve(name);
    Needs.that(
        archive.toFile().lastModified() >= Program.LAUNCHER.toFile().lastModified(),
        "needs " + name + ", which a build with -Dquick does not make");
    return archive;
  }
}
