package io.headwater.modbus;

import com.google.common.io.MoreFiles;
import io.headwater.core.config.ConfigException;
import io.headwater.core.queue.WhenFull;
import io.headwater.modbus.testing.PymodbusServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One pymodbus for a test class, which is emptied after each test, and the sources on it. */
final class Plant implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  PymodbusServer server;

  private final List<PolledSource> sources = new ArrayList<>();
  private Path directory;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    directory = Files.createTempDirectory("pymodbus");
    server = new PymodbusServer(directory);
  }

  /** Unless the keys set a timeout, it is one that a busy machine does not reach. */
  PolledSource source(Wire wire, String keys) throws ConfigException {
    return source(wire, keys, WhenFull.BLOCK);
  }

  PolledSource source(Wire wire, String keys, WhenFull whenFull) throws ConfigException {
    String timeout = keys.contains("timeout") ? "" : "timeout: 20s, ";
    PolledSource source = new PolledSource(wire.url(server), timeout + keys, whenFull);
    sources.add(source);
    return source;
  }

  /** The reads since the last call, as in {@code 3:100+2}. */
  List<String> reads() {
    return server.takeRequests().stream().map(PymodbusServer.Request::read).toList();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    sources.forEach(PolledSource::close);
    sources.clear();
    server.reset();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (server != null) {
      server.close();
    }
    MoreFiles.deleteRecursively(directory);
  }
}
