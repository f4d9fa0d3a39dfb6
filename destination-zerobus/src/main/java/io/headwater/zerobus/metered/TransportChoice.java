package io.headwater.zerobus.metered;

import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether one table goes as Arrow or as JSON. Thread-safe.
 *
 * <p>A table that leaves Arrow <em>stays</em> on JSON for a time or for a number of bytes,
 * whichever ends first: the time spares a quiet site the cost of switching often, and the bytes
 * keep one odd row from sending a whole backlog as JSON. Both double when Arrow fails again soon. A
 * new schema ends a stay.
 *
 * <p>Failures that JSON might meet as well lead first to a <em>probe</em>: an SDK stream that
 * carries no rows. If that opens, an outage may just have ended, so Arrow is tried again. Only if
 * it still fails is there a <em>trial</em> of JSON, which becomes a stay if JSON gets an answer to
 * its rows, and is otherwise forgotten.
 */
final class TransportChoice {
  private static final TableTransport ARROW =
      new TableTransport("arrow", "the link is metered", /* checksTypesAtOpen= */ true);
  private static final TableTransport HIDDEN = json("the table's schema is hidden");

  private static final int STAY_ACK_TIMEOUTS = 5;
  private static final long STAY_BYTES = 256L * Sizes.KB;
  private static final int MOST_DOUBLINGS = 6;

  /** A stay's length resets once Arrow has carried this many times its bytes, or for its time. */
  private static final int LASTED = 4;

  private static final int FAILURES_BEFORE_PROBE = 3;
  private static final Logger LOG = LoggerFactory.getLogger(TransportChoice.class);

  /** How a stream failed, and for how many ack timeouts that must go on before a probe. */
  enum Symptom {
    SERVER_FAULT(0),
    NOT_OPENED(STAY_ACK_TIMEOUTS),
    /** The server took the Arrow stream, and a probe cannot show whether it takes rows. */
    NO_ACK(60);

    private final int ackTimeouts;

    Symptom(int ackTimeouts) {
      this.ackTimeouts = ackTimeouts;
    }
  }

  private enum Probe {
    NONE,
    DUE,
    OPENED
  }

  private enum StayKind {
    TRIAL,
    LIMITED,
    /** Arrow cannot carry the schema, so the table stays on JSON until the schema changes. */
    LASTING
  }

  /** A period in which the table goes as JSON. */
  private final class JsonStay {
    final TableSchema schema;
    final String reason;
    final int doublings;
    final long nanos;
    final long bytes;
    StayKind kind;
    long startNanos = clock.getAsLong();
    long jsonBytes;

    // What Arrow has carried since the stay.
    long arrowBytes;
    long firstArrowNanos;
    long lastArrowNanos;

    JsonStay(StayKind kind, TableSchema schema, String reason, int doublings, long batchBytes) {
      this.kind = kind;
      this.schema = schema;
      this.reason = reason;
      this.doublings = doublings;
      this.nanos = (STAY_ACK_TIMEOUTS * ackTimeoutNanos) << doublings;
      this.bytes = (STAY_BYTES << doublings) + batchBytes;
    }

    boolean isOver() {
      return kind != StayKind.LASTING
          && (clock.getAsLong() - startNanos >= nanos || jsonBytes >= bytes);
    }

    boolean hasArrowLasted() {
      return arrowBytes >= LASTED * bytes || lastArrowNanos - firstArrowNanos >= LASTED * nanos;
    }
  }

  private final TableName table;
  private final long ackTimeoutNanos;
  private final LongSupplier clock;
  private @Nullable JsonStay stay;
  private @Nullable TableTransport shown;

  /** Arrow streams that failed in a row with nothing confirmed, and when the first did. */
  private int failures;

  private long failingSinceNanos;
  private Probe probe = Probe.NONE;

  TransportChoice(TableName table, Duration ackTimeout, LongSupplier clock) {
    this.table = table;
    this.ackTimeoutNanos = ackTimeout.toNanos();
    this.clock = clock;
  }

  /**
   * The transport for status; null before the first stream. After a stay on JSON, it is Arrow again
   * only once Arrow has carried rows.
   */
  synchronized @Nullable TableTransport current() {
    return shown;
  }

  synchronized boolean isArrowDue(TableSchema schema) {
    return stay == null || stay.isOver() || !stay.schema.equals(schema);
  }

  synchronized void schemaHidden() {
    show(HIDDEN);
  }

  synchronized void arrowOpened() {
    if (shown == null) {
      shown = ARROW;
    }
  }

  synchronized void arrowConfirmed(TableSchema schema, long rowBytes) {
    forgetFailures();
    if (!isArrowDue(schema)) {
      return;
    }
    show(ARROW);
    if (stay != null) {
      stay.lastArrowNanos = clock.getAsLong();
      stay.firstArrowNanos = stay.arrowBytes == 0 ? stay.lastArrowNanos : stay.firstArrowNanos;
      stay.arrowBytes += rowBytes;
    }
  }

  /** Moves the table to JSON until its schema changes, since Arrow cannot carry this one. */
  synchronized void leaveArrowForGood(TableSchema schema, String reason) {
    stay = new JsonStay(StayKind.LASTING, schema, reason, 0, 0);
    show(json(reason));
  }

  /** Starts a stay on JSON, longer by the batch that Arrow failed at, so that JSON gets past it. */
  synchronized void leaveArrow(TableSchema schema, String reason, long batchBytes) {
    if (isArrowDue(schema)) {
      stay = new JsonStay(StayKind.LIMITED, schema, reason, nextDoublings(), batchBytes);
      show(json(reason));
    }
  }

  /**
   * Notes an Arrow stream that reached the server and ended with nothing confirmed. Returns whether
   * a trial of JSON begins.
   */
  synchronized boolean arrowFailed(TableSchema schema, String detail, Symptom symptom) {
    long nowNanos = clock.getAsLong();
    if (failures == 0) {
      failingSinceNanos = nowNanos;
    }
    failures = Math.min(FAILURES_BEFORE_PROBE, failures + 1);
    if (!isArrowDue(schema)) {
      return false;
    }
    boolean hasLasted =
        failures == FAILURES_BEFORE_PROBE
            && nowNanos - failingSinceNanos >= symptom.ackTimeouts * ackTimeoutNanos;
    if (hasLasted && probe == Probe.OPENED) {
      String reason = "Arrow streams keep failing where JSON works: " + detail;
      stay = new JsonStay(StayKind.TRIAL, schema, reason, nextDoublings(), 0);
      return true;
    }
    probe = hasLasted ? Probe.DUE : Probe.NONE;
    return false;
  }

  synchronized boolean isProbeDue() {
    return probe == Probe.DUE;
  }

  synchronized void probeOpened() {
    probe = Probe.OPENED;
  }

  /** Forgets Arrow's failures. Call it after one with another cause, which explains them too. */
  synchronized void forgetFailures() {
    failures = 0;
    probe = Probe.NONE;
  }

  synchronized void jsonSent(long rowBytes) {
    if (stay != null) {
      stay.jsonBytes += rowBytes;
    }
  }

  synchronized void jsonConfirmed() {
    if (stay != null && stay.kind == StayKind.TRIAL) {
      stay.kind = StayKind.LIMITED;
      show(json(stay.reason));
    }
  }

  /** Restarts the stay on JSON, since only JSON can find a bad row. */
  synchronized void jsonRowRejected() {
    jsonConfirmed();
    if (stay != null) {
      stay.startNanos = clock.getAsLong();
      stay.jsonBytes = 0;
    }
  }

  synchronized void jsonFailed() {
    if (stay != null && stay.kind == StayKind.TRIAL) {
      stay = null;
    }
    forgetFailures();
  }

  private int nextDoublings() {
    return stay == null || stay.hasArrowLasted() ? 0 : Math.min(MOST_DOUBLINGS, stay.doublings + 1);
  }

  private static TableTransport json(String reason) {
    return new TableTransport("json", reason, /* checksTypesAtOpen= */ false);
  }

  private void show(TableTransport next) {
    if (!next.name().equals(shown == null ? ARROW.name() : shown.name())) {
      LOG.info(
          "A table changes its way: table={} way={} reason={}", table, next.name(), next.reason());
    }
    shown = next;
  }
}
