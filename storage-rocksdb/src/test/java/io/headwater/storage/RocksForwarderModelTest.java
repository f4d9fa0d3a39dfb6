package io.headwater.storage;

import io.headwater.core.testing.ForwardingModel;
import io.headwater.core.testing.TestQueue;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The forwarder's model on RocksDB, whose failed syncs and crashes are real. */
@Tag("slow")
class RocksForwarderModelTest extends ForwardingModel {
  @TempDir Path directory;

  @Override
  protected TestQueue openQueue() throws IOException {
    return new QueueFixture(directory);
  }
}
