package io.headwater.app.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.disk.PrivateFiles;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes JSON Lines to a new file, or to standard output. */
final class JsonLinesOutput implements AutoCloseable {
  private final @Nullable Path path;
  private final @Nullable FileChannel file;
  private final OutputStream out;
  private volatile boolean finished;

  /** A null path, or {@code -}, is standard output. */
  JsonLinesOutput(@Nullable Path path) throws IOException {
    this.path = path == null || path.toString().equals("-") ? null : path;
    if (this.path != null && Files.exists(this.path)) {
      throw new IOException(path + " exists and was left as it is; name a new file");
    }
    Set<OpenOption> options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    this.file =
        this.path == null ? null : FileChannel.open(this.path, options, PrivateFiles.OWNER_ONLY);
    Runtime.getRuntime().addShutdownHook(new Thread(this::removeIfUnfinished));
    // System.out would hide a write error, such as a full disk.
    OutputStream raw =
        file == null ? new FileOutputStream(FileDescriptor.out) : Channels.newOutputStream(file);
    this.out = new BufferedOutputStream(raw);
  }

  void write(JsonNode line) throws IOException {
    out.write((line + "\n").getBytes(UTF_8));
  }

  /** Returns once the file is on its disk, so that a USB stick can be pulled. */
  void finish() throws IOException {
    out.flush();
    if (file != null && path != null) {
      file.force(true);
      DurableFiles.sync(path.toAbsolutePath().resolveSibling(""));
    }
    finished = true;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  /** Deletes an unfinished file. It runs at the exit, so that Ctrl-C is covered too. */
  private void removeIfUnfinished() {
    if (!finished && path != null && !path.toFile().delete()) {
      System.err.println(path + " is unfinished; remove it");
    }
  }
}
