package io.headwater.app.cli.check;

import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.text.Text;
import java.io.PrintWriter;

/** Prints a line for each step of a check, and remembers whether any failed. */
final class CheckReport {
  private final PrintWriter out;
  private boolean failed;

  CheckReport(PrintWriter out) {
    this.out = out;
  }

  void heading(String text) {
    out.println();
    out.println(Text.printable(text));
  }

  void line(String label, String text) {
    ConfigSummary.line(out, label, Text.printable(text));
  }

  void ok(String text) {
    line("ok", text);
  }

  void fail(String text) {
    failed = true;
    line("FAILED", text);
  }

  void fail(String step, DeliveryFailure failure) {
    fail(step + ": " + failure.problem() + ": " + failure.detail());
    line("advice", failure.advice());
  }

  int exitStatus() {
    return failed ? 1 : 0;
  }
}
