package io.headwater.opcua.session;

import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;

/** Names status codes as the standard does. */
public final class StatusNames {
  /** The lower half holds flags, such as that of an overflow. */
  private static final long CODE_BITS = 0xFFFF_0000L;

  private StatusNames() {}

  /** For example {@code BadSensorFailure}, or {@code Bad0x8ABC0000} for a vendor's own code. */
  public static String of(StatusCode status) {
    long code = status.value() & CODE_BITS;
    String severity = status.isGood() ? "Good" : status.isUncertain() ? "Uncertain" : "Bad";
    if (code == 0 || code == StatusCode.UNCERTAIN.value() || code == StatusCode.BAD.value()) {
      return severity;
    }
    return StatusCodes.lookup(code)
        .map(known -> known[0].replaceFirst("_", ""))
        .orElseGet(() -> "%s0x%08X".formatted(severity, code));
  }
}
