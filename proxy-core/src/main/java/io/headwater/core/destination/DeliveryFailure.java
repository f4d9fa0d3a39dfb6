package io.headwater.core.destination;

import io.headwater.core.model.FatalErrors;
import io.headwater.core.text.Text;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Why a stream did not open, or ended. The text reaches logs and status: put no secret in it. */
public final class DeliveryFailure extends Exception {
  private static final long serialVersionUID = 1L;

  /** The advice for a failure that an operator can do nothing about. */
  public static final String RETRIED = "Records are held and delivery is retried.";

  /** The classes of failure, by how the forwarder responds. */
  public enum Kind {
    /** Try again, for ever. */
    PASSING,
    /** Hold the records, say what to fix, and keep trying slowly. */
    SETUP,
    /** Some unconfirmed row is bad: find it. */
    BAD_ROW
  }

  /** The cause of a failure, in as much detail as an operator needs. */
  public enum Problem {
    UNREACHABLE(Kind.PASSING),
    TIMEOUT(Kind.PASSING),
    THROTTLED(Kind.PASSING),
    /** Something that is not the destination answered, such as a captive portal. */
    INTERCEPTED(Kind.PASSING),
    /** The certificate was refused; a stale clock does that too. */
    TLS(Kind.PASSING),
    /** The server ended the stream on its own timer. */
    ROTATED(Kind.PASSING),
    /** Any other fault. This is the choice when unsure, since the records are then held. */
    OTHER(Kind.PASSING),
    /** Nothing failed: the monthly budget allows no more bytes yet. */
    BUDGET(Kind.PASSING),
    CREDENTIALS(Kind.SETUP),
    /** The table is missing, or cannot take rows, or a grant on it is missing. */
    TABLE(Kind.SETUP),
    /** More dead letters would take the store past its quota. */
    DEAD_LETTERS(Kind.SETUP),
    /** The local database has no room on the disk. */
    DISK_SPACE(Kind.SETUP),
    BAD_ROW(Kind.BAD_ROW),
    /** Rows were rejected for a reason that may lie in one of them, or in the set-up. */
    SUSPECT_ROW(Kind.BAD_ROW);

    private final Kind kind;

    Problem(Kind kind) {
      this.kind = kind;
    }

    public Kind kind() {
      return kind;
    }
  }

  /** When the next stream is opened. */
  public enum Reopen {
    AFTER_BACKOFF,
    AT_ONCE,
    /** The stream reopens at once, after a read of the table's schema, which may have changed. */
    WITH_NEW_SCHEMA
  }

  private final Problem problem;
  private final Reopen reopen;
  private final String detail;
  private final String advice;

  /**
   * Describes a failure.
   *
   * @param detail what happened, in the destination's words where it gave any
   * @param advice what an operator can do about it, in one sentence
   */
  public DeliveryFailure(Problem problem, String detail, String advice) {
    this(problem, detail, advice, Reopen.AFTER_BACKOFF);
  }

  private DeliveryFailure(Problem problem, String detail, String advice, Reopen reopen) {
    super(detail, null, false, false);
    this.reopen = reopen;
    this.problem = problem;
    this.detail = Text.printable(Text.shorten(detail, 1000));
    this.advice = advice;
  }

  /**
   * The failure behind a failed future. Anything unexpected holds the records, and an {@link Error}
   * is also reported as fatal.
   */
  public static DeliveryFailure from(Throwable failure) {
    FatalErrors.check(failure);
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause instanceof DeliveryFailure known
        ? known
        : new DeliveryFailure(Problem.OTHER, String.valueOf(cause), RETRIED);
  }

  /** A failure for a deadline that was missed. {@code what} reads like "no ack came". */
  public static DeliveryFailure timeout(String what, Duration limit) {
    return new DeliveryFailure(
        Problem.TIMEOUT,
        what + " within " + limit.toMillis() + "ms",
        "Check the uplink. Records are held and delivery is retried.");
  }

  public DeliveryFailure withMoreAdvice(String moreAdvice) {
    return new DeliveryFailure(problem, detail, advice + " " + moreAdvice, reopen);
  }

  /** The same failure, with another rule for when the next stream opens. */
  public DeliveryFailure reopening(Reopen when) {
    return new DeliveryFailure(problem, detail, advice, when);
  }

  public Reopen reopen() {
    return reopen;
  }

  /** Whether the stream ended only to be replaced, which is no fault and needs no backoff. */
  public boolean isRoutine() {
    return reopen != Reopen.AFTER_BACKOFF;
  }

  public Problem problem() {
    return problem;
  }

  public String detail() {
    return detail;
  }

  public String advice() {
    return advice;
  }
}
