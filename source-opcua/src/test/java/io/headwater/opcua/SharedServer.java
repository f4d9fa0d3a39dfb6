package io.headwater.opcua;

import io.headwater.opcua.testing.OpcUaServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives all tests the same server, reset, since one takes seconds to start. Its nodes stay. */
final class SharedServer implements BeforeAllCallback, ParameterResolver {
  /** Here, unlike in a parameter's resolution, a missing program skips the tests. */
  @Override
  public void beforeAll(ExtensionContext context) {
    OpcUaServer.requireInstalled();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == OpcUaServer.class;
  }

  @Override
  public OpcUaServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
    OpcUaServer server =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(OpcUaServer.class, type -> start(), OpcUaServer.class);
    server.run("await reset()");
    return server;
  }

  private static OpcUaServer start() {
    try {
      return new OpcUaServer(Files.createTempDirectory(Path.of("target"), "opcua-server-"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
