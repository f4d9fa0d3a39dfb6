package io.headwater.app.run;

/** One component's part of a reload. All that can fail is done, and nothing has changed yet. */
@FunctionalInterface
interface PreparedChange {
  PreparedChange NONE = () -> {};

  /** Puts the change into effect. It may block, and must not fail. */
  void apply();

  /** Frees what was prepared, because another part could not be. */
  default void discard() {}
}
