package io.headwater.app.access;

import io.headwater.app.config.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Divides the process's limit on open files, so that senders leave enough for all else.
 *
 * @param connections the most for all listeners together
 * @param adminConnections the most from this machine, and again from others
 * @param acceptBatch for {@link io.headwater.core.net.EventLoops#forListeners}
 */
public record DescriptorShares(int connections, int adminConnections, int acceptBatch) {
  private static final Logger LOG = LoggerFactory.getLogger(DescriptorShares.class);
  private static final Pattern LIMIT = Pattern.compile("Max open files +(\\d{1,18})");

  /** Descriptors for the store, the event loops, the local database, and files that are reread. */
  private static final int FOR_FILES = 160;

  /** Descriptors beyond a destination's streams, for tokens, schemas and name lookups. */
  private static final int FOR_A_DESTINATION = 16;

  /** Divides the limit that the kernel reports. Blocks. */
  public static DescriptorShares of(Config config) {
    long limit = limit();
    int admin = (int) Math.max(16, Math.min(256, limit / 32));
    int batch = (int) Math.max(4, Math.min(256, limit / 128));
    String[] open = new File("/proc/self/fd").list();
    long others =
        (open == null ? 0L : open.length)
            + FOR_FILES
            + 2L * admin
            + 2L * batch * (config.listeners().size() + 1)
            + config.connectors().size()
            + config.destinations().stream()
                .mapToLong(one -> (long) one.forwarding().maxStreams() + FOR_A_DESTINATION)
                .sum();
    // Senders get at least an eighth: other uses seldom peak together, and ingest must go on.
    long left = Math.max(limit - others, limit / 8);
    int wanted = config.limits().connections();
    if (left < wanted) {
      LOG.warn(
          "The limit on open files allows fewer connections than limits.connections; raise it"
              + " with `ulimit -n` or LimitNOFILE: limit={} connections={} needed={}",
          limit,
          left,
          wanted + others);
    }
    return new DescriptorShares((int) Math.min(left, wanted), admin, batch);
  }

  /** The soft limit on open files, which Java has raised to the hard one by now. */
  private static long limit() {
    try {
      Matcher found = LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
      return found.find() ? Long.parseLong(found.group(1)) : Integer.MAX_VALUE;
    } catch (IOException notLinux) {
      return Integer.MAX_VALUE;
    }
  }
}
