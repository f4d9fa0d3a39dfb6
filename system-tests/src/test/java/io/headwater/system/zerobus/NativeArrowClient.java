package io.headwater.system.zerobus;

import com.databricks.zerobus.ZerobusException;
import io.headwater.core.testing.Program;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Arrow Flight client in the native library of Databricks' SDK, in a process of its own. */
final class NativeArrowClient {
  private final Path directory;
  private final List<String> streams = new ArrayList<>();

  NativeArrowClient(Path directory) {
    this.directory = directory;
  }

  /** Plans a stream. Each batch is an IPC stream of its own, with the schema. */
  void add(String table, List<byte[]> batches) throws IOException {
    StringBuilder argument = new StringBuilder(table);
    for (int i = 0; i < batches.size(); i++) {
      Path file = Files.write(directory.resolve(table + "." + i), batches.get(i));
      argument.append(',').append(file.getFileName());
    }
    streams.add(argument.toString());
  }

  /**
   * Returns a line for each stream: {@code TABLE was acknowledged} or {@code TABLE failed: WHY}.
   */
  List<String> send(URI endpoint, URI workspace) throws URISyntaxException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.library.path=" + Program.LAUNCHER.getParent().resolveSibling("native"),
                "-cp",
                Path.of(
                        ZerobusException.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString(),
                Path.of(getClass().getResource("/native-arrow/ZerobusSdk.java").toURI()).toString(),
                endpoint.toString(),
                workspace.toString(),
                ZerobusStandIn.CLIENT_ID,
                ZerobusStandIn.CLIENT_SECRET));
    command.addAll(streams);
    return new Program(directory, Map.of(), "", command).finish().ok().lines().toList();
  }
}
