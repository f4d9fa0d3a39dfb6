package io.headwater.opcua;

import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestQueue;
import io.headwater.opcua.testing.OpcUaServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test the shared server, and a rig of its own. */
@Tag("slow")
@ExtendWith(SharedServer.class)
abstract class SourceFixture {
  @TempDir Path directory;
  OpcUaServer server;
  SourceRig rig;

  TestQueue newQueue() throws IOException {
    return new MemoryFixture();
  }

  @BeforeEach
  void start(OpcUaServer shared) throws IOException {
    server = shared;
    rig = new SourceRig(newQueue(), directory);
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }
}
