package io.headwater.app.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Files and directories for their owner alone. */
public final class PrivateFiles {
  public static final FileAttribute<Set<PosixFilePermission>> FILE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private static final Set<PosixFilePermission> DIRECTORY =
      PosixFilePermissions.fromString("rwx------");
  private static final Pattern OURS =
      Pattern.compile(
          "queue|local|lost\\+found|(admin\\.token|token\\.key|clients\\.json)(\\.\\w+)?");

  private PrivateFiles() {}

  /**
   * Makes the data directory. One that was made for it is closed to others; one with other uses is
   * left.
   */
  public static void prepareDataDir(Path directory) throws IOException {
    Files.createDirectories(directory);
    try (Stream<Path> entries = Files.list(directory)) {
      boolean isOurs =
          entries.allMatch(entry -> OURS.matcher(String.valueOf(entry.getFileName())).matches());
      boolean mayChange =
          Files.getOwner(directory).getName().equals(System.getProperty("user.name"));
      // The sticky bit marks a directory for everybody, such as /tmp.
      boolean isShared = ((int) Files.getAttribute(directory, "unix:mode") & 01000) != 0;
      if (isOurs
          && mayChange
          && !isShared
          && !Files.getPosixFilePermissions(directory).equals(DIRECTORY)) {
        Files.setPosixFilePermissions(directory, DIRECTORY);
      }
    }
  }

  public static void createDirectory(Path directory) throws IOException {
    Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(DIRECTORY));
  }

  /** Replaces a file whole and durably. If root does it, the file goes to its directory's owner. */
  static void replace(Path file, String text) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.deleteIfExists(draft);
    try (FileChannel channel =
        FileChannel.open(
            draft, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), FILE)) {
      Channels.newOutputStream(channel).write(text.getBytes(UTF_8));
      channel.force(true);
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
    handOver(draft);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    syncDirectoryOf(file);
  }

  /**
   * Writes over a small file where it is, which takes no new inode, and no new block unless the
   * file system copies on write. A power cut may damage the file.
   */
  static void overwrite(Path file, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    Files.setPosixFilePermissions(file, FILE.value());
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      Channels.newOutputStream(channel).write(bytes);
      channel.truncate(bytes.length).force(true);
    }
  }

  /** Makes the file's name durable, which syncing the file does not. */
  public static void syncDirectoryOf(Path file) throws IOException {
    try (FileChannel directory = FileChannel.open(parent(file))) {
      directory.force(true);
    }
  }

  static void handOver(Path file) throws IOException {
    if (System.getProperty("user.name").equals("root")) {
      Files.getFileAttributeView(file, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
          .setOwner(Files.getOwner(parent(file)));
    }
  }

  private static Path parent(Path file) {
    return Objects.requireNonNull(file.toAbsolutePath().getParent());
  }
}
