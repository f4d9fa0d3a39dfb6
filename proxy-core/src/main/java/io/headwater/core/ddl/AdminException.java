package io.headwater.core.ddl;

/** Why a table could not be read or changed. The message is for the operator, and has no secret. */
public final class AdminException extends Exception {
  private static final long serialVersionUID = 1L;

  /** What is still worth trying. */
  public enum Kind {
    /** Another writer came first, or the service is busy: read the table again, and retry. */
    PASSING,
    /** This change cannot be made, but others may. */
    REFUSED,
    /** Nothing will work, as with wrong credentials or no link. */
    FATAL
  }

  private final Kind kind;

  public AdminException(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
