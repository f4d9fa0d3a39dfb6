package io.headwater.storage;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

class TrimmerTest {
  @TempDir Path root;

  @Test
  void anUncheckedFailureBecomesTheQueuesFault() throws IOException, InterruptedException {
    RocksDB.loadLibrary();
    QueueSettings settings = QueueSettings.DEFAULTS;
    Space space = new Space(root, settings.maxBytes());
    StoreDirectory directory = StoreDirectory.open(root);
    Store store =
        new Store(
            directory, settings, List.of(new DestinationRef("main", false)), Disk.REAL, space);
    Writer writer = new Writer(store, Duration.ZERO);
    Trimmer trimmer =
        new Trimmer(
            store,
            new Space(unlistable(), settings.maxBytes()),
            writer,
            new Admission(settings, space, store.ledgers()));
    trimmer.start();
    try {
      await().atMost(Duration.ofSeconds(20)).until(() -> "cannot be listed".equals(writer.fault()));
    } finally {
      trimmer.stop();
      store.close();
      directory.close();
    }
  }

  private Path unlistable() {
    return (Path)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Path.class},
            (path, method, arguments) -> {
              if (method.getName().equals("toFile")) {
                return root.toFile();
              }
              throw new IllegalStateException("cannot be listed");
            });
  }
}
