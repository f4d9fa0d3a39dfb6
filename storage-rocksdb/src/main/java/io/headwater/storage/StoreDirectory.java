package io.headwater.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The store's directory: its lock, its format version and its identity. */
final class StoreDirectory implements AutoCloseable {
  static final int FORMAT = 1;

  private static final String IDENTITY_FILE = "store.properties";

  /** Closing any channel to a file drops the process's lock on it, so we never open one twice. */
  private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final FileChannel lock;
  private final UUID id;

  private StoreDirectory(Path root, FileChannel lock, UUID id) {
    this.root = root;
    this.lock = lock;
    this.id = id;
  }

  /** Locks the directory, and makes a new store in it if it has none. */
  static StoreDirectory open(Path directory) throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path root = directory.toRealPath();
    FileChannel lock = lock(root);
    try {
      return new StoreDirectory(root, lock, identity(root));
    } catch (IOException | RuntimeException e) {
      unlock(root, lock);
      throw e;
    }
  }

  Path root() {
    return root;
  }

  Path database() {
    return root.resolve("db");
  }

  UUID id() {
    return id;
  }

  @Override
  public void close() throws IOException {
    unlock(root, lock);
  }

  /** Makes a directory's entries durable. */
  static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  private static FileChannel lock(Path root) throws IOException {
    if (!LOCKED_HERE.add(root)) {
      throw inUse(root);
    }
    FileChannel channel = null;
    try {
      channel =
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() == null) {
        throw inUse(root);
      }
      return channel;
    } catch (IOException e) {
      unlock(root, channel);
      throw e;
    }
  }

  private static void unlock(Path root, @Nullable FileChannel channel) throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      LOCKED_HERE.remove(root);
    }
  }

  private static StoreException inUse(Path root) {
    return new StoreException(
        "the queue in "
            + root
            + " is in use by another Headwater process. Stop that one, or set another data_dir.");
  }

  private static UUID identity(Path root) throws IOException {
    Path file = root.resolve(IDENTITY_FILE);
    if (!Files.exists(file)) {
      return create(file);
    }
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      properties.load(in);
      int format = Integer.parseInt(properties.getProperty("format", ""));
      if (format > FORMAT) {
        throw new StoreException(
            "the queue in "
                + root
                + " has store format "
                + format
                + ", newer than this Headwater's format "
                + FORMAT
                + ". Run the newer Headwater; nothing was changed.");
      }
      return UUID.fromString(properties.getProperty("id", ""));
    } catch (IllegalArgumentException e) {
      throw new StoreException(file + " is damaged: it should give the store's format and id", e);
    }
  }

  private static UUID create(Path file) throws IOException {
    UUID id = UUID.randomUUID();
    Path draft = file.resolveSibling(IDENTITY_FILE + ".new");
    Files.writeString(draft, "format=" + FORMAT + "\nid=" + id + "\n");
    sync(draft);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    // The directories above may be new too, and a power cut must not take them away.
    for (Path above = file.getParent();
        above != null && Files.isWritable(above);
        above = above.getParent()) {
      sync(above);
    }
    return id;
  }
}
