package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkUsage;
import java.time.Duration;

/** Says that the monthly budget holds a table's records, and for how long. */
public final class BudgetMessages {
  private BudgetMessages() {}

  /** A fault that is not tried again until the budget allows it. */
  public static DeliveryFailure retryDelayed(DeliveryFailure fault) {
    return fault.withMoreAdvice(
        "The monthly budget holds the next try; to make it sooner, raise monthly_budget.");
  }

  public static DeliveryFailure recordsHeld(UplinkUsage usage) {
    return new DeliveryFailure(
        DeliveryFailure.Problem.BUDGET,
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
