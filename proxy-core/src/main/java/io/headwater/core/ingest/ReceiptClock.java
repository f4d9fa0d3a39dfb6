package io.headwater.core.ingest;

import io.headwater.core.fit.MachineClock;
import io.headwater.core.model.Receipt;

/** Stamps records with the wall time, the boot, the monotonic time and the clock's state. */
final class ReceiptClock {
  private final MachineClock machine = MachineClock.system();

  Receipt now() {
    return machine.now();
  }
}
