package io.headwater.local.limits;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Receipt;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The time by which rows age: the monotonic clocks of the machine's boots, end to end, in seconds.
 * Time with the power off is left out, since it cannot be told from a step of the wall clock. The
 * writer's thread owns it.
 */
final class AgeClock {
  private static final int MAX_BOOTS = 256;
  private static final long MICROS = 1_000_000;

  private final MachineClock machine;

  /** The offset to add to each boot's monotonic seconds, oldest boot first. */
  private final Map<UUID, Long> offsets = new LinkedHashMap<>();

  private long latest;

  AgeClock(MachineClock machine) {
    this.machine = machine;
  }

  long now() {
    Receipt now = machine.now();
    long monotonic = Math.floorDiv(now.monotonicMicros(), MICROS);
    Long offset = offsets.get(now.bootId());
    if (offset == null) {
      if (offsets.size() == MAX_BOOTS) {
        offsets.remove(offsets.keySet().iterator().next());
      }
      offset = latest - monotonic;
      offsets.put(now.bootId(), offset);
    }
    latest = Math.max(latest, monotonic + offset);
    return latest;
  }

  /** The time of a receipt, rounded up. A receipt from a boot that is not known counts as new. */
  long timeOf(@Nullable Receipt receipt, long now) {
    Long offset = receipt == null ? null : offsets.get(receipt.bootId());
    if (receipt == null || offset == null) {
      return now + 1;
    }
    return Math.min(now, Math.floorDiv(receipt.monotonicMicros(), MICROS) + offset) + 1;
  }

  void writeTo(ByteWriter out) {
    out.signed(now()).varint(offsets.size());
    offsets.forEach((boot, offset) -> out.uuid(boot).signed(offset));
  }

  void readFrom(ByteReader in) {
    latest = in.signed();
    offsets.clear();
    for (int left = in.count(); left > 0; left--) {
      offsets.put(in.uuid(), in.signed());
    }
  }
}
