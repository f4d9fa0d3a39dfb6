package io.headwater.core.model;

import io.headwater.core.text.Text;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Why a message was not queued. Each protocol turns the kind into its own wire code, once. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  /** The cases that senders can tell apart. */
  public enum Kind {
    /** The payload cannot be decoded, or nests too deep. */
    UNDECODABLE,
    /** The source has no table. */
    NO_TABLE,
    /** The sender has not proved who it is. */
    UNAUTHENTICATED,
    /** The sender may not write that table, or send to that source. */
    FORBIDDEN,
    /** The message is past a size limit. */
    TOO_LARGE,
    /** The queue or the disk has no room. The sender should try again. */
    FULL,
    /** The disk is failing or the gateway is stopping. The sender should try again. */
    UNAVAILABLE;

    public boolean isRetriable() {
      return this == FULL || this == UNAVAILABLE;
    }
  }

  private final Kind kind;
  private final String reason;

  /** The reason is shown to the sender, so it names the cause and holds no secret. */
  public Refusal(Kind kind, String reason) {
    super(reason, null, false, false);
    this.kind = kind;
    this.reason = reason;
  }

  public static Refusal undecodable(String reason) {
    return new Refusal(Kind.UNDECODABLE, reason);
  }

  /** A refusal with a library's error text as its detail, which may quote the payload. */
  public static Refusal undecodable(String what, @Nullable String detail) {
    return undecodable(what + ": " + Text.printable(Text.shorten(String.valueOf(detail), 200)));
  }

  /**
   * The refusal behind a failed future. Anything unexpected is a reason to try again, and an {@link
   * Error} is also reported as fatal.
   */
  public static Refusal from(Throwable failure) {
    FatalErrors.check(failure);
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause instanceof Refusal refusal
        ? refusal
        : new Refusal(Kind.UNAVAILABLE, "the gateway could not store the record");
  }

  /** The same refusal, with the place in the sender's input ahead of its reason. */
  public Refusal at(String place) {
    return new Refusal(kind(), place + ": " + reason());
  }

  public Kind kind() {
    return kind;
  }

  public String reason() {
    return reason;
  }
}
