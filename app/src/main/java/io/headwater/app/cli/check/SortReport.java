package io.headwater.app.cli.check;

import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.decode.SortObserver;
import io.headwater.core.text.Text;

/** Shows how each record of a sample finds its route, among routes with a {@code where}. */
final class SortReport implements SortObserver {
  private static final int MAX_DETAIL_CHARS = 500;

  private final CheckReport report;
  private int records;
  private boolean isBetweenRecords = true;
  private boolean hasDeadLetters;

  SortReport(CheckReport report) {
    this.report = report;
  }

  /** How many records have been shown. */
  int records() {
    return records;
  }

  boolean hasDeadLetters() {
    return hasDeadLetters;
  }

  @Override
  public void onTest(RouteTarget.Branch branch, Outcome outcome, String detail) {
    String route = Text.quote(branch.route().id());
    String values = detail.isEmpty() ? "" : ": " + Text.shorten(detail, MAX_DETAIL_CHARS);
    String fate =
        branch.target() instanceof RouteTarget.Table target ? ", for " + target.table() : "";
    line(
        switch (outcome) {
          case PASSED_ON -> "does not pass " + route + values;
          case TAKEN ->
              (branch.target() instanceof RouteTarget.Ignore ? "is ignored by " : "is taken by ")
                  + route
                  + fate
                  + values;
          case FAILED -> "cannot be tested by " + route;
        });
    if (outcome == Outcome.FAILED) {
      hasDeadLetters = true;
      report.fail("record " + records + " becomes a dead letter: " + detail);
    }
    isBetweenRecords = outcome != Outcome.PASSED_ON;
  }

  @Override
  public void onUntaken() {
    line("has no further route, so it is counted as filtered");
    isBetweenRecords = true;
  }

  private void line(String text) {
    records += isBetweenRecords ? 1 : 0;
    report.line(isBetweenRecords ? "record " + records : "", text);
  }
}
