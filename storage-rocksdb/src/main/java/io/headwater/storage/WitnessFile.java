package io.headwater.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the {@link Witness} in place: a file that is replaced would be flushed each time. */
final class WitnessFile {
  private static final Logger LOG = LoggerFactory.getLogger(WitnessFile.class);

  private final Path path;
  private @Nullable FileChannel channel;

  WitnessFile(Path database) {
    this.path = database.resolve(Witness.FILE);
  }

  void write(Witness witness) {
    try {
      if (channel == null) {
        channel = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      }
      channel.write(ByteBuffer.wrap(witness.encode()), 0);
    } catch (IOException e) {
      LOG.debug("The witness lags, which it may", e);
      close();
    }
  }

  void close() {
    FileChannel open = channel;
    channel = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      LOG.debug("The witness did not close cleanly", e);
    }
  }
}
