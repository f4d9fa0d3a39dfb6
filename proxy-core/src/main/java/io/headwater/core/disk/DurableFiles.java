package io.headwater.core.disk;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;

/** Changes files so that a power cut leaves either the old state or the new one. */
public final class DurableFiles {
  private DurableFiles() {}

  /** Replaces a file's content atomically. */
  public static void replace(Path file, byte[] content) throws IOException {
    rename(writeDraft(file, content), file);
  }

  /** Writes and syncs a file's next content beside it. Returns the draft, for {@link #rename}. */
  public static Path writeDraft(Path file, byte[] content, FileAttribute<?>... attributes)
      throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.deleteIfExists(draft);
    create(draft, content, attributes);
    return draft;
  }

  /** Writes and syncs a file where nothing is, not even a link. */
  static void create(Path file, byte[] content, FileAttribute<?>... attributes) throws IOException {
    FileChannel channel =
        FileChannel.open(
            file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), attributes);
    try (channel) {
      Channels.newOutputStream(channel).write(content);
      channel.force(true);
    } catch (IOException e) {
      // On a full disk, a partial file takes room that other files need.
      Files.deleteIfExists(file);
      throw e;
    }
  }

  /** Renames a file or a directory within its directory, and syncs the new name. */
  public static void rename(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(to.resolveSibling(""));
  }

  /** Syncs a file's content, or the names in a directory. Syncing a file does not sync its name. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
