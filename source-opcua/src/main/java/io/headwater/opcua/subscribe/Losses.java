package io.headwater.opcua.subscribe;

import io.headwater.core.source.plant.SourceProblem;

/** The ways in which a source misses changes, in the operator's words. */
final class Losses {
  static final SourceProblem SUBSCRIPTION_GONE =
      new SourceProblem(
          "the subscription could not be kept, so changes may have been missed",
          "That is so when the server restarts, or the gateway is away for longer than"
              + " `lifetime`.");
  static final SourceProblem MESSAGES_GONE =
      new SourceProblem(
          "the server could not send some messages again",
          "It had discarded them, or they were over 4MB.");
  static final SourceProblem OVERFLOW =
      new SourceProblem(
          "the server's queue for a node overflowed, and it discarded the oldest changes",
          "Raise `queue_size`, or sample less often with `every`.");
  static final SourceProblem UNDECODABLE =
      new SourceProblem("the server sent a message that cannot be decoded", "");
  static final SourceProblem TOO_LARGE =
      new SourceProblem(
          "an array or a structure was too large, so its row has no value",
          "Read its parts as nodes of their own.");

  private Losses() {}
}
