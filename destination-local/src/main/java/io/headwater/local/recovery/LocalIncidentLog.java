package io.headwater.local.recovery;

import com.google.common.collect.EvictingQueue;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.database.LocalStatus.LocalIncident;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.local.sql.ChecksummedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file {@code incidents}: the newest reports of damage. The writer's thread owns it. */
public final class LocalIncidentLog {
  private static final Logger LOG = LoggerFactory.getLogger(LocalIncidentLog.class);
  private static final int MAX_INCIDENTS = 16;

  private final Path file;
  private final MachineClock clock;
  private final Queue<LocalIncident> incidents = EvictingQueue.create(MAX_INCIDENTS);
  private boolean unsaved;

  public LocalIncidentLog(Path directory, MachineClock clock) {
    this.file = directory.resolve("incidents");
    this.clock = clock;
  }

  public void load() throws IOException {
    for (ByteReader in = new ByteReader(ChecksummedFiles.read(file)); in.hasMore(); ) {
      Instant time = Instant.ofEpochMilli(in.signed());
      incidents.add(new LocalIncident(time, in.varint(), in.varint() == 1, in.text()));
    }
  }

  public List<LocalIncident> all() {
    return List.copyOf(incidents);
  }

  void add(long lost, boolean moreMayBeMissing, String summary) {
    LOG.error("{}", summary);
    Instant time = Instant.ofEpochMilli(clock.now().wallTime().toEpochMilli());
    incidents.add(new LocalIncident(time, lost, moreMayBeMissing, summary));
    unsaved = true;
    save();
  }

  /** Writes the file, if it lacks an incident. */
  public void save() {
    if (!unsaved) {
      return;
    }
    ByteWriter out = new ByteWriter(1024);
    for (LocalIncident incident : incidents) {
      out.signed(incident.time().toEpochMilli())
          .varint(incident.lost())
          .varint(incident.moreMayBeMissing() ? 1 : 0)
          .text(incident.summary());
    }
    try {
      ChecksummedFiles.replace(file, out.toArray());
      unsaved = false;
    } catch (IOException e) {
      LOG.debug("The local incidents are saved in a later round", e);
    }
  }
}
