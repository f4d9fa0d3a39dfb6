package io.headwater.system.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real nginx in one process, with all its files in a test's directory. */
public final class Nginx {
  private Nginx() {}

  /** Serves with one {@code server} block, which holds these directives. */
  public static Program serve(Path directory, String server) throws IOException {
    return start(directory, "events {}\nhttp { server { " + server + " } }");
  }

  /** Returns once it listens. The config's {@code http} block must begin a line. */
  public static Program start(Path directory, String config) throws IOException {
    Needs.program("nginx");
    String ownFiles =
        Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            .map(kind -> kind + "_temp_path temp;")
            .collect(Collectors.joining(" ", "access_log off; ", ""));
    Files.writeString(
        directory.resolve("nginx.conf"), config.replace("\nhttp {", "\nhttp { " + ownFiles));
    String foreground = "daemon off; master_process off; pid nginx.pid; error_log stderr;";
    Program nginx =
        new Program(
            directory,
            Map.of(),
            "",
            List.of("nginx", "-p", directory + "/", "-c", "nginx.conf", "-g", foreground));
    Await.until(
        "nginx listens",
        () -> {
          assertThat(nginx.process().isAlive()).as(nginx::output).isTrue();
          return Files.exists(directory.resolve("nginx.pid"));
        });
    return nginx;
  }
}
