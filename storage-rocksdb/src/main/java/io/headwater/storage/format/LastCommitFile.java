package io.headwater.storage.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the {@link LastCommitMarker} in place, since a replaced file is flushed each time. */
public final class LastCommitFile {
  private static final Logger LOG = LoggerFactory.getLogger(LastCommitFile.class);

  private final Path path;
  private @Nullable FileChannel channel;

  public LastCommitFile(Path database) {
    this.path = database.resolve(LastCommitMarker.FILE);
  }

  public void write(LastCommitMarker marker) {
    try {
      if (channel == null) {
        channel = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      }
      channel.write(ByteBuffer.wrap(marker.encode()), 0);
    } catch (IOException e) {
      LOG.debug("The marker of the last commit was not written, which loses no record", e);
      close();
    }
  }

  public void close() {
    FileChannel open = channel;
    channel = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      LOG.debug("The marker of the last commit did not close cleanly", e);
    }
  }
}
