package io.headwater.core.watch;

import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message of which some or all is not stored. Its credentials are out, as if it were stored. */
public sealed interface UnstoredMessage {
  Envelope envelope();

  /** Null unless a route gave it one. */
  @Nullable TableName table();

  byte[] payload();

  /** {@code refused}, or the label of an {@link Omission}. */
  String outcome();

  String reason();

  /** The sender was turned away. */
  record Refused(
      Envelope envelope,
      @Nullable TableName table,
      byte[] payload,
      String reason,
      boolean hasNoTable)
      implements UnstoredMessage {
    /** A refusal that came before any message was read, so the source and payload are empty. */
    public static Refused unread(Sender sender, Receipt now, String reason) {
      Routing none = new Routing("", "", RawFormat.RAW, List.of());
      return new Refused(
          new Envelope(sender, "", List.of(), none, now), null, new byte[0], reason, false);
    }

    @Override
    public String outcome() {
      return "refused";
    }
  }

  /** The sender is acknowledged, and {@code count} records or messages are left out. */
  record Omitted(
      Envelope envelope, @Nullable TableName table, byte[] payload, Omission kind, long count)
      implements UnstoredMessage {
    @Override
    public String outcome() {
      return kind.label();
    }

    @Override
    public String reason() {
      return switch (kind) {
        case IGNORED -> "a route ignores it, or its protocol says that it holds no data";
        case FILTERED -> "a route's filter or where took out " + count + " of its records";
        case EMPTY -> "it holds no record";
        case DUPLICATE -> "it repeats a message that is already stored";
        case DROPPED_WHEN_FULL -> "the queue is full, and when_full is drop_new";
        default -> count + " " + kind.phrase();
      };
    }
  }
}
