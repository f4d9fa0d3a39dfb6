package io.headwater.core.backlog;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.text.Glob;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Picks dead letters. A null field matches all; the text fields but {@code reason} are globs.
 *
 * @param reason a part of the reason, in any letter case
 */
public record DeadLetterFilter(
    @Nullable String id,
    @Nullable Glob table,
    @Nullable Glob source,
    @Nullable Glob device,
    @Nullable String reason,
    @Nullable Instant since,
    @Nullable Instant until)
    implements Predicate<DeadLetter> {

  @Override
  public boolean test(DeadLetter letter) {
    Envelope envelope = letter.envelope();
    Instant received = envelope.receipt().wallTime();
    return (id == null || id.equals(letter.id().toString()))
        && (table == null || table.matches(Objects.toString(letter.table(), "")))
        && (source == null || source.matches(envelope.source()))
        && (device == null || device.matches(envelope.sender().device()))
        && (reason == null
            || letter.reason().toLowerCase(Locale.ROOT).contains(reason.toLowerCase(Locale.ROOT)))
        && (since == null || !received.isBefore(since))
        && (until == null || received.isBefore(until));
  }
}
