package io.headwater.core.forward.budget;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.retry.DeliveryHold;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.core.uplink.UplinkUsage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says that the monthly budget holds a table's records, and for how long. */
public final class BudgetHold {
  private static final String DELAYS_RETRY =
      " The monthly budget holds the next try; to make it sooner, raise monthly_budget.";

  private BudgetHold() {}

  /**
   * What a held lane shows. A fault that will not pass by itself must not be hidden by the hold.
   */
  static DeliveryFailure after(@Nullable DeliveryHold earlier, UplinkUsage usage) {
    if (earlier == null || earlier.failure().problem().kind() == DeliveryFailure.Kind.PASSING) {
      return of(usage);
    }
    DeliveryFailure fault = earlier.failure();
    return fault.advice().endsWith(DELAYS_RETRY)
        ? fault
        : new DeliveryFailure(fault.problem(), fault.detail(), fault.advice() + DELAYS_RETRY);
  }

  private static DeliveryFailure of(UplinkUsage usage) {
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

  /** The troubles, with what the budget's say brought up to date. */
  public static Map<TableName, DeliveryHold> updated(
      Map<TableName, DeliveryHold> troubles, @Nullable UplinkAccount account) {
    if (account == null || troubles.isEmpty()) {
      return troubles;
    }
    UplinkUsage usage = account.usage();
    DeliveryFailure hold = of(usage);
    Map<TableName, DeliveryHold> updated = new HashMap<>();
    troubles.forEach(
        (table, trouble) -> {
          if (trouble.failure().problem() != DeliveryFailure.Problem.BUDGET) {
            updated.put(table, trouble);
          } else if (usage.budgetBytes() > 0) {
            updated.put(table, new DeliveryHold(hold, trouble.since()));
          }
        });
    return updated;
  }

  private static String describe(Duration wait) {
    if (wait.toHours() < 2) {
      return wait.toMinutes() + 1 + " min";
    }
    return wait.toDays() < 3 ? wait.plusMinutes(30).toHours() + " h" : wait.toDays() + " days";
  }
}
