package io.headwater.app.admin;

import io.headwater.core.text.Sizes;

/** Where a command runs, what bounds it, and how it answers. */
public enum CommandKind {
  /** Runs on a shared worker, so it must be brief. */
  BRIEF(0, ""),
  /** Runs on the event loop, from memory, so that the console answers while the disk hangs. */
  CONSOLE_VIEW(0, ""),

  /** A slow call of the console, kept off the workers that the CLI needs. */
  CONSOLE_TASK(3, "such calls"),

  /** Waits for a pull of the fleet file. */
  RELOAD(4, "reloads"),
  /** Waits for the local database. */
  QUERY(32, "queries"),
  /** Streams its output as JSON Lines. */
  STORE(4, "commands"),
  /** Streams JSON Lines until the caller hangs up. */
  TAIL(8, "tails");

  /** Enough to import the largest record, written as JSON. */
  static final int LARGEST_BODY_BYTES = 32 * Sizes.MB;

  /** The most commands of this kind at once, each on its own thread; 0 if they get no thread. */
  final int maxThreads;

  final String plural;

  CommandKind(int maxThreads, String plural) {
    this.maxThreads = maxThreads;
    this.plural = plural;
  }

  int maxBodyBytes() {
    return this == STORE || this == QUERY ? LARGEST_BODY_BYTES : 4 * Sizes.KB;
  }

  boolean streams() {
    return this == STORE || this == TAIL;
  }

  /** Whether its answer is compressed, since the console may be on a poor link. */
  boolean compresses() {
    return this == CONSOLE_VIEW || this == CONSOLE_TASK;
  }
}
