package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.UplinkReport;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "drain",
    description =
        "Stops the gateway taking records until it is restarted, and waits until nothing is"
            + " queued.")
final class DrainCommand implements Callable<Integer> {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  @Mixin Invocation invocation;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Time.class,
      description = "Fails after this long, such as 30s, 5m or 2h. Default: never.")
  @Nullable Duration timeout;

  @Override
  public Integer call() throws ConfigException, IOException {
    AdminClient admin = new AdminClient(invocation.location());
    admin.post("/api/drain");
    PrintWriter out = invocation.out();
    out.println("The gateway takes no more records until it is restarted.");
    JsonNode status = awaitEmptyOrTimeout(admin);
    long letters = status.path("dead_letters").asLong();
    if (letters > 0) {
      out.println(
          "Dead letters left on this gateway: "
              + letters
              + ". Replay or export them with `headwater dead-letters` before you delete its"
              + " data.");
    }
    if (queued(status) > 0) {
      throw new IOException(
          "the time is up. " + progress(status) + " Keep the data directory: forwarding goes on.");
    }
    out.println("Drained: nothing is queued.");
    return 0;
  }

  /** Returns the last status. */
  private JsonNode awaitEmptyOrTimeout(AdminClient admin) throws IOException {
    long startNanos = System.nanoTime();
    long shownNanos = startNanos - PROGRESS_NANOS;
    String shown = "";
    JsonNode before = admin.status();
    while (true) {
      LockSupport.parkNanos(POLL_NANOS);
      JsonNode status = admin.status();
      long nowNanos = System.nanoTime();
      // Records that were on their way to the disk when the drain began are counted late.
      boolean isSettled = status.path("accepted").equals(before.path("accepted"));
      if ((queued(status) == 0 && isSettled)
          || (timeout != null && nowNanos - startNanos >= timeout.toNanos())) {
        return status;
      }
      if (nowNanos - shownNanos >= PROGRESS_NANOS && !progress(status).equals(shown)) {
        shown = progress(status);
        shownNanos = nowNanos;
        invocation.out().println(shown);
      }
      before = status;
    }
  }

  private static long queued(JsonNode status) {
    return status.required("queued").asLong();
  }

  private static String progress(JsonNode status) {
    StringBuilder line = new StringBuilder("Records still queued: " + queued(status) + ".");
    for (JsonNode destination : status.path("destinations")) {
      String health = destination.path("health").asText();
      if (health.equals(UplinkReport.OVER_BUDGET)) {
        line.append(" Destination " + destination.path("name").asText() + " is over its budget. ");
        line.append(destination.path("last_error").asText() + " ");
        line.append(destination.path("advice").asText());
      } else if (queued(destination) > 0 && !health.equals("ok")) {
        line.append(" Destination " + destination.path("name").asText() + " is " + health);
        line.append(
            destination.has("problem") ? " (" + destination.path("problem").asText() + ")." : ".");
      }
    }
    return Text.printable(line.toString());
  }

  /** Whole seconds, minutes or hours. */
  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      if (!text.matches("(?i)\\d{1,6}[smh]")) {
        throw new TypeConversionException("write a time with its unit, such as 30s, 5m or 2h");
      }
      return Duration.parse("PT" + text);
    }
  }
}
