package io.headwater.app.access;

import static com.google.common.base.Preconditions.checkArgument;

import io.headwater.app.access.ClientSheet.Row;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a CSV file would change in the list of clients. It is worked out before the list is locked,
 * since passwords are slow to hash.
 */
public final class ClientImport {
  private static final SecretHash NOT_YET = SecretHash.ofNoSecret();

  private final SortedMap<Integer, String> problems;
  private final List<Step> steps = new ArrayList<>();

  /** One row's client, before and after. {@code newSecret} is empty unless one was made. */
  private record Step(Row row, @Nullable Client before, Client after, String newSecret) {
    boolean isChange() {
      return before != null && !before.equals(after);
    }
  }

  /**
   * Checks every row.
   *
   * @param ofConfig the names of the config's clients, which a listed client would hide
   * @param defaultTables for a row that names no tables and no subscriptions
   * @param mayReplace whether a listed client that differs from its row is changed, or is a problem
   * @param progress is told, on any thread, how many rows have their hash
   */
  public ClientImport(
      ClientSheet sheet,
      Map<String, Client> listed,
      Set<String> ofConfig,
      List<String> defaultTables,
      boolean mayReplace,
      IntConsumer progress) {
    problems = new TreeMap<>(sheet.problems());
    List<Step> granted = new ArrayList<>();
    for (Row row : sheet.rows()) {
      try {
        Client before = listed.get(row.name());
        checkArgument(
            mayReplace || before != null || !ofConfig.contains(row.name()),
            "%s is a client of the config; give --replace to take it over",
            row.name());
        granted.add(new Step(row, before, withGrants(row, before, defaultTables), ""));
      } catch (IllegalArgumentException e) {
        problems.put(row.line(), String.valueOf(e.getMessage()));
      }
    }
    if (problems.isEmpty()) {
      AtomicInteger done = new AtomicInteger();
      granted.parallelStream()
          .map(ClientImport::withSecret)
          .peek(step -> progress.accept(done.incrementAndGet()))
          .forEachOrdered(steps::add);
    }
    for (Step step : problems.isEmpty() ? steps : granted) {
      if (step.isChange() && !mayReplace) {
        String what =
            Objects.requireNonNull(step.before).hasGrantsOf(step.after)
                ? "another secret"
                : "other grants";
        problems.put(
            step.row.line(),
            "%s is listed with %s; give --replace to change it".formatted(step.row.name(), what));
      }
    }
  }

  /** What is wrong, by line. With any problem, nothing may be applied. */
  public SortedMap<Integer, String> problems() {
    return problems;
  }

  public long added() {
    return steps.stream().filter(step -> step.before == null).count();
  }

  public long changed() {
    return steps.stream().filter(Step::isChange).count();
  }

  public long unchanged() {
    return steps.size() - added() - changed();
  }

  /** The secrets that were made, as CSV; empty if none were. */
  public String secretsCsv() {
    StringBuilder csv = new StringBuilder();
    for (Step step : steps) {
      if (!step.newSecret.isEmpty()) {
        // Of a name's characters, only these two would begin a formula. None needs quotes.
        String name = step.row.name().replaceFirst("^[-@]", "'$0");
        csv.append(name).append(',').append(step.newSecret).append('\n');
      }
    }
    return csv.isEmpty() ? "" : "name,secret\n" + csv;
  }

  /** Changes the list, unless another command has changed one of these clients meanwhile. */
  public void applyTo(Map<String, Client> clients) throws IOException {
    for (Step step : steps) {
      if (step.before == null || step.isChange()) {
        if (!Objects.equals(clients.put(step.row.name(), step.after), step.before)) {
          throw new IOException(step.row.name() + " was changed during the import; run it again");
        }
      }
    }
  }

  /** A column that the file lacks leaves a listed client's grant as it is. */
  private static Client withGrants(Row row, @Nullable Client before, List<String> defaultTables) {
    Client base =
        before != null ? before : new Client(row.name(), NOT_YET, List.of(), List.of(), List.of());
    List<String> subscriptions =
        Objects.requireNonNullElse(row.subscriptions(), base.subscriptions());
    List<String> tables = Objects.requireNonNullElse(row.tables(), base.tables());
    // Beside a column of tables, an empty cell and a subscription make a client that only
    // subscribes.
    boolean takesDefault = row.tables() == null ? before == null : subscriptions.isEmpty();
    if (tables.isEmpty() && takesDefault) {
      tables = defaultTables;
    }
    checkArgument(
        !tables.isEmpty() || !subscriptions.isEmpty(),
        "it names no tables; fill a column named tables, or give --tables");
    return base.withGrants(
        tables, Objects.requireNonNullElse(row.topics(), base.topics()), subscriptions);
  }

  private static Step withSecret(Step step) {
    String given = step.row.secret();
    if (step.before != null && (given.isEmpty() || step.before.hasSecret(given))) {
      return step;
    }
    String made = given.isEmpty() ? SecretHash.newSecret() : "";
    SecretHash hash = given.isEmpty() ? SecretHash.ofNewSecret(made) : SecretHash.ofPassword(given);
    return new Step(step.row, step.before, step.after.withSecret(hash), made);
  }
}
