package io.headwater.core.fit.convert;

/** Why one value does not fit its type. */
public final class Misfit extends Exception {
  private static final long serialVersionUID = 1L;

  private final String why;
  private final boolean rescuable;

  private Misfit(String why, boolean rescuable) {
    super(why, null, false, false);
    this.why = why;
    this.rescuable = rescuable;
  }

  /** A misfit that the column's type explains, with no further cause. */
  public static Misfit wrongType() {
    return because("");
  }

  /** A misfit that the destination would see too, so a rescue column can take the value. */
  public static Misfit because(String why) {
    return new Misfit(why, true);
  }

  /** A misfit that the destination might accept, and store as a value that was not meant. */
  public static Misfit misleading(String why) {
    return new Misfit(why, false);
  }

  Misfit asMisleading() {
    return misleading(why);
  }

  /** The end of the reason: a colon and the cause, or nothing. */
  public String suffix() {
    return why.isEmpty() ? "" : ": " + why;
  }

  public boolean isRescuable() {
    return rescuable;
  }
}
