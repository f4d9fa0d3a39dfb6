package io.headwater.app.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.api.StoreContext.Count;
import io.headwater.app.backlog.RecordJson;
import io.headwater.core.backlog.DeadLetterFilter;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.ResultSink;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.text.Glob;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commands on dead letters. */
public final class DeadLetterCommands {
  public static final AdminCommand<StoreContext, Listing, Count> LIST =
      StoreContext.command(
          "dead-letters/list", Listing.class, Count.class, DeadLetterCommands::list);
  public static final AdminCommand<StoreContext, Choice, Matches> COUNT =
      StoreContext.command(
          "dead-letters/count", Choice.class, Matches.class, DeadLetterCommands::count);
  public static final AdminCommand<StoreContext, Choice, Replayed> REPLAY =
      StoreContext.command(
          "dead-letters/replay", Choice.class, Replayed.class, DeadLetterCommands::replay);
  public static final AdminCommand<StoreContext, Purge, Count> PURGE =
      StoreContext.command(
          "dead-letters/purge", Purge.class, Count.class, DeadLetterCommands::purge);

  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterCommands.class);

  /** A {@link DeadLetterFilter} as text. */
  public record Choice(
      @Nullable String id,
      @Nullable String table,
      @Nullable String source,
      @Nullable String device,
      @Nullable String reason,
      @Nullable String since,
      @Nullable String until) {
    DeadLetterFilter filter() {
      return new DeadLetterFilter(
          id,
          table == null ? null : new Glob(table),
          source == null ? null : new Glob(source),
          device == null ? null : new Glob(device),
          reason,
          since == null ? null : Instant.parse(since),
          until == null ? null : Instant.parse(until));
    }
  }

  /** The oldest that match, with or without their payloads. */
  public record Listing(
      @JsonUnwrapped Choice choice, @Nullable Long limit, @Nullable Boolean payloads) {}

  /** How many match, and the number of the newest, at which a purge can stop. */
  public record Matches(long count, long through) {}

  /** The dead letters that match, up to the one with this number. */
  public record Purge(@JsonUnwrapped Choice choice, long through) {}

  /** How many were queued again, and how many stay, with the reason of the first of those. */
  public record Replayed(long count, long left, @Nullable String firstReason) {}

  private DeadLetterCommands() {}

  private static Count list(StoreContext store, Listing request, CommandOutput output)
      throws IOException {
    boolean whole = Objects.requireNonNullElse(request.payloads(), false);
    long limit = Objects.requireNonNullElse(request.limit(), Long.MAX_VALUE);
    ResultSink<FiledDeadLetter> send =
        filed -> output.item(whole ? RecordJson.of(filed) : RecordJson.summary(filed));
    return new Count(store.core().deadLetters().list(request.choice().filter(), limit, send));
  }

  private static Matches count(StoreContext store, Choice choice, CommandOutput output)
      throws IOException {
    AtomicLong last = new AtomicLong();
    DeadLetterOperations letters = store.core().deadLetters();
    long count = letters.list(choice.filter(), Long.MAX_VALUE, filed -> last.set(filed.number()));
    return new Matches(count, last.get());
  }

  private static Replayed replay(StoreContext store, Choice choice, CommandOutput output)
      throws IOException, Refusal {
    DeadLetterOperations letters = store.core().deadLetters();
    DeadLetterOperations.Replayed result =
        letters.replay(choice.filter(), DeadLetterOperations.ReplayCheck.ANY, output::progress);
    store.retryDeliveries().run();
    return new Replayed(result.replayed(), result.left(), result.firstReason());
  }

  private static Count purge(StoreContext store, Purge request, CommandOutput output)
      throws IOException, Refusal {
    DeadLetterOperations letters = store.core().deadLetters();
    long purged = letters.purge(request.choice().filter(), request.through(), output::progress);
    LOG.warn("An operator purged dead letters: count={}", purged);
    store.retryDeliveries().run();
    return new Count(purged);
  }
}
