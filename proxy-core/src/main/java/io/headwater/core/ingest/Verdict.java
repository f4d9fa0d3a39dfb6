package io.headwater.core.ingest;

import io.headwater.core.model.Refusal;

/** What will become of one message when its {@link Intake} is committed. */
public sealed interface Verdict {
  /** Answer with success once the commit succeeds. An empty message has no records. */
  record Accepted(int records) implements Verdict {}

  /** A route ignores it, or filters out all its records. Answer once the commit succeeds. */
  record Ignored() implements Verdict {}

  /** It is kept as a dead letter. Answer once the commit succeeds. */
  record DeadLettered(Refusal why) implements Verdict {}

  /** Nothing of it is kept. The intake still holds the messages that came before it. */
  record Refused(Refusal why) implements Verdict {}
}
