package io.headwater.system.campaign;

import io.headwater.core.testing.ForwardingModel;
import io.headwater.core.testing.TestQueue;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The forwarder's model on RocksDB, whose failed syncs and crashes are real. */
class ModelTest extends ForwardingModel {
  @TempDir Path directory;

  @Override
  protected TestQueue openQueue() throws IOException {
    return new QueueFixture(directory);
  }
}
