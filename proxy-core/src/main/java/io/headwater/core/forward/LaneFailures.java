package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkUsage;
import java.time.Duration;

/** The reasons to hold records that a lane finds itself, rather than hears from a destination. */
public final class LaneFailures {
  private LaneFailures() {}

  static DeliveryFailure unreadableQueue(Throwable cause) {
    String detail = "the queue cannot be read: " + cause.getMessage();
    return new DeliveryFailure(Problem.OTHER, detail, "Check the gateway's disk.");
  }

  static DeliveryFailure noRowAccepted(DeliveryFailure rejection) {
    String detail = "a row is rejected, and is held until another is accepted: ";
    return new DeliveryFailure(Problem.OTHER, detail + rejection.detail(), rejection.advice());
  }

  public static DeliveryFailure noRoomForDeadLetters() {
    return new DeliveryFailure(
        Problem.DEAD_LETTERS,
        "its records do not fit the table, and the queue has no room for more dead letters",
        "See why with `headwater dead-letters list`, then mend the table or the route; or"
            + " purge them.");
  }

  /** Adds to a fault's advice that the monthly budget delays the next attempt. */
  static DeliveryFailure retryHeldByBudget(DeliveryFailure fault) {
    return fault.withMoreAdvice(
        "The monthly budget holds the next try; to make it sooner, raise monthly_budget.");
  }

  static DeliveryFailure heldByBudget(UplinkUsage usage) {
    return new DeliveryFailure(
        Problem.BUDGET,
        "The monthly budget of "
            + Sizes.format(usage.budgetBytes())
            + " is spread over the month, and allows little or nothing more yet ("
            + Sizes.format(usage.monthBytes())
            + " is spent). "
            + (usage.untilResumed().isZero()
                ? "Tables take turns to send."
                : "More records go in about " + describe(usage.untilResumed()) + "."),
        "Records wait in the queue, while high priority and health rows still go. To send them"
            + " sooner, raise monthly_budget and run `headwater reload`.");
  }

  private static String describe(Duration wait) {
    if (wait.toHours() < 2) {
      return wait.toMinutes() + 1 + " min";
    }
    return wait.toDays() < 3 ? wait.plusMinutes(30).toHours() + " h" : wait.toDays() + " days";
  }
}
