package io.headwater.core.testing;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** An ext4 file system of its own, on a loop-mounted image, that can fill up or lose its power. */
public final class LoopDisk implements AutoCloseable {
  /** Nothing reaches the image early by the kernel's kindness: only a sync keeps data. */
  private static final String OPTIONS = "loop,noatime,noauto_da_alloc,commit=600";

  /** Positions in a block device's statistics. */
  private static final int SECTORS_WRITTEN = 6;

  private static final int REQUESTS_IN_FLIGHT = 8;
  private static final int SECTOR_BYTES = 512;

  private final Path directory;
  private final Path image;
  private final Path mountPoint;
  private final Thread onExit = new Thread(this::unmount);
  private boolean isMounted;

  /**
   * Makes a sparse image in the scratch directory and mounts it. No blocks are reserved for root.
   * The new file system holds only an empty root, which only its owner may enter.
   */
  public LoopDisk(Path scratch, Path mountPoint, long bytes) throws IOException {
    this(scratch, mountPoint, bytes, 4 * Sizes.KB, 0);
  }

  /** The same with blocks of this size, and about this many inodes; 0 leaves those to mkfs. */
  public LoopDisk(Path scratch, Path mountPoint, long bytes, int blockBytes, int inodes)
      throws IOException {
    Needs.that(
        Files.isWritable(Path.of("/dev/loop-control"))
            && System.getProperty("user.name").equals("root"),
        "needs root and loop devices");
    directory = Files.createTempDirectory(scratch, "loop-disk-");
    image = directory.resolve("image");
    this.mountPoint = Files.createDirectories(mountPoint);
    run(
        "mkfs.ext4",
        "-qF",
        "-b" + blockBytes,
        "-N" + inodes,
        "-m0",
        "-Elazy_itable_init=0,lazy_journal_init=0,nodiscard",
        image.toString(),
        bytes / Sizes.KB + "k");
    Runtime.getRuntime().addShutdownHook(onExit);
    mount();
    Files.delete(mountPoint.resolve("lost+found"));
    run("chmod", "700", mountPoint.toString());
    run("sync", "-f", mountPoint.toString());
  }

  public Path path() {
    return mountPoint;
  }

  /**
   * Cuts the power: the same path then shows only what had reached the device. Kill every process
   * that uses the disk first.
   */
  public void cut() throws IOException {
    Path copy = directory.resolve("copy");
    Path statistics = statistics();
    // A copy that the kernel's writeback overlapped shows no real instant, so it is taken again.
    Await.until(
        "the image is copied with no write under way",
        () -> {
          String before = Files.readString(statistics);
          run("cp", "--sparse=always", image.toString(), copy.toString());
          return figure(before, REQUESTS_IN_FLIGHT) == 0
              && Files.readString(statistics).equals(before);
        });
    unmount();
    Files.move(copy, image, StandardCopyOption.REPLACE_EXISTING);
    mount();
  }

  /** What the device has been given since it was mounted, once all that is pending is written. */
  public long writtenBytes() throws IOException {
    run("sync", "-f", mountPoint.toString());
    return figure(Files.readString(statistics()), SECTORS_WRITTEN) * SECTOR_BYTES;
  }

  @Override
  public void close() throws IOException {
    unmount();
    Runtime.getRuntime().removeShutdownHook(onExit);
    Files.delete(image);
  }

  private Path statistics() {
    String device = run("findmnt", "-no", "MAJ:MIN", "--mountpoint", mountPoint.toString()).trim();
    return Path.of("/sys/dev/block", device, "stat");
  }

  private static long figure(String statistics, int position) {
    return Long.parseLong(statistics.trim().split("\\s+", -1)[position]);
  }

  private synchronized void mount() {
    run("mount", "-o", OPTIONS, image.toString(), mountPoint.toString());
    isMounted = true;
  }

  /** The loop device goes with the mount, or with the last process that still has a file open. */
  private synchronized void unmount() {
    if (isMounted) {
      run("umount", "--lazy", mountPoint.toString());
      isMounted = false;
    }
  }

  private String run(String... command) {
    return Program.run(directory, "", command).ok();
  }
}
