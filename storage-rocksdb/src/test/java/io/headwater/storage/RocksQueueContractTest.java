package io.headwater.storage;

import io.headwater.core.testing.RecordQueueContract;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

class RocksQueueContractTest extends RecordQueueContract {
  @TempDir Path directory;

  @Override
  protected TestQueue open(List<String> destinations) throws IOException {
    return new QueueFixture(directory, QueueFixture.settings(4 * Sizes.MB), destinations);
  }
}
