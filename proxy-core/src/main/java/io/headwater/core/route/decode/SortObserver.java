package io.headwater.core.route.decode;

import io.headwater.core.route.RouteTarget;

/** Is told how each record of a message finds its route, one record after another. */
public interface SortObserver {
  enum Outcome {
    TAKEN,
    /** The record does not pass the route's {@code where}, and goes on to the next route. */
    PASSED_ON,
    /** The {@code where} has no answer, so the record becomes a dead letter. */
    FAILED
  }

  /** {@code detail} has the values that the condition read, or else why it failed. */
  void onTest(RouteTarget.Branch branch, Outcome outcome, String detail);

  /** The record has passed by the last route. */
  void onUntaken();
}
