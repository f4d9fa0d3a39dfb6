package io.headwater.app.access;

import io.headwater.core.auth.Clients;
import io.headwater.core.clock.MachineClock;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Ends old secrets and certificates when their overlap is over, and writes what is left of the
 * others to the list of clients, so that a restart neither prolongs nor revives one. One thread.
 */
public final class OverlapTimer {
  private static final long RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Clients clients;
  private final ClientsFile file;
  private final MachineClock clock;
  private long nextWriteNanos;

  public OverlapTimer(Clients clients, ClientsFile file, MachineClock clock) {
    this.clients = clients;
    this.file = file;
    this.clock = clock;
    this.nextWriteNanos = clock.nanos();
  }

  /** Blocks. An overlap ends on time even if the file cannot be written. */
  public void runOnce() throws IOException {
    if (clients.countDown() && clock.nanos() - nextWriteNanos >= 0) {
      try {
        file.edit(stored -> stored.replaceAll((name, client) -> clients.countedDown(client)));
      } catch (IOException e) {
        nextWriteNanos = clock.nanos() + RETRY_NANOS;
        throw e;
      }
    }
  }
}
