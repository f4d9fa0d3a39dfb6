package io.headwater.core.backlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.DeadLetter.Cause;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.redact.FormRedaction;
import io.headwater.core.route.Router;
import io.headwater.core.shape.RedactedOrigin;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One destination's table that explains every record which is not a row of its own table. Its rows
 * are queued in the same write as the changes that they report, and their ids follow from that, so
 * a repeat has the same id. The {@link Shaper} takes credentials out of them, and applies a newer
 * {@code drop}.
 *
 * <p>A derived table's dead letter is reported where its record goes, so that no raw row leaves a
 * site by this way. The default destinations are told the rest, with no payload.
 *
 * @param defaultKeys gives the keys of the default destinations; none means all
 */
public record DeadLetterTable(
    TableName table,
    String destination,
    String destinationKey,
    Supplier<List<String>> defaultKeys,
    String gateway,
    Supplier<UUID> store,
    Supplier<Receipt> clock,
    Shaper shaper) {
  public static final String COLUMNS =
      "kind STRING, gateway STRING, store STRING, table_name STRING, first_sequence BIGINT,"
          + " last_sequence BIGINT, record_id STRING, received_at TIMESTAMP, protocol STRING,"
          + " device STRING, source STRING, reason STRING, payload_bytes BIGINT, payload STRING,"
          + " payload_base64 STRING, hw_id STRING";

  /** The most payload in a row. The dead letter itself keeps the whole payload. */
  private static final int MAX_PAYLOAD_BYTES = 256 * Sizes.KB;

  private static final JsonFactory JSON = new JsonFactory();

  /** The content of one row of the dead-letter table. */
  private record Notice(
      String kind,
      @Nullable TableName about,
      @Nullable SequenceRange range,
      String reason,
      @Nullable DeadLetter letter) {
    static Notice of(Change.Discard discard) {
      String reason =
          switch (discard.reason()) {
            case DAMAGED_DISK -> "the disk no longer has them";
            case OVERWRITTEN -> "the queue was full, and when_full is drop_oldest";
            default -> "an operator cleared them";
          };
      String kind = discard.reason() == DiscardReason.DAMAGED_DISK ? "lost" : "cleared";
      return new Notice(kind, discard.table(), discard.range(), reason, null);
    }

    static Notice of(String kind, DeadLetter letter) {
      return new Notice(kind, letter.table(), rangeOf(letter), letter.reason(), letter);
    }

    /** A derived table's notice has no range, since its source's records are not missing. */
    Notice from(String reader) {
      TableName derived = TableName.parse(reader);
      if (derived == null || range == null) {
        return this;
      }
      String records =
          range.first() == range.last()
              ? "record " + range.first()
              : "records " + range.first() + " to " + range.last();
      return new Notice(
          kind, derived, null, reason + " (" + records + " of " + about + ")", letter);
    }
  }

  /** The changes, and after them the rows that report them. */
  public List<Change> withRows(List<Change> changes) {
    List<Notice> notices = new ArrayList<>(0);
    for (Change change : changes) {
      if (change instanceof Change.AddDeadLetter keep && isToldOf(keep.letter())) {
        notices.add(Notice.of("dead_letter", keep.letter()));
      } else if (change instanceof Change.Deliver deliver) {
        for (DeadLetter letter : deliver.rejected()) {
          add("dead_letter", letter, deliver.destination(), notices);
        }
      } else if (change instanceof Change.ReplayDeadLetter release) {
        add("replayed", release.filed().letter(), release.filed().destination(), notices);
      } else if (change instanceof Change.PurgeDeadLetter purge) {
        add("purged", purge.filed().letter(), purge.filed().destination(), notices);
      } else if (change instanceof Change.Withdraw moved
          && moved.destination().equals(destination)) {
        String reason = "an operator moved them to " + moved.movedTo();
        notices.add(new Notice("moved", moved.table(), moved.range(), reason, null));
      } else if (change instanceof Change.Discard discard
          && (isDerived(discard.destination())
              ? isDefault()
              : discard.destination().equals(destination))) {
        notices.add(Notice.of(discard).from(discard.destination()));
      }
    }
    // Report nothing about this table itself, or one refused row would make new rows for ever.
    notices.removeIf(notice -> table.equals(notice.about()));
    return notices.isEmpty()
        ? changes
        : Stream.concat(changes.stream(), notices.stream().map(this::enqueue)).toList();
  }

  /** A row for something that happened outside any write, such as damage to the disk. */
  public Change row(
      String kind, @Nullable TableName about, @Nullable SequenceRange range, String reason) {
    return enqueue(new Notice(kind, about, range, reason, null));
  }

  /** {@code reader} is the destination or derived table that the letter is filed under. */
  private void add(String kind, DeadLetter letter, String reader, List<Notice> notices) {
    boolean isDestinations = letter.sequence() > 0 && !isDerived(reader);
    if (isDestinations ? reader.equals(destination) : isToldOf(letter)) {
      notices.add(Notice.of(kind, letter).from(reader));
    }
  }

  private boolean isToldOf(DeadLetter letter) {
    Routing routing = letter.envelope().routing();
    return routing.isOnlyDerived() ? isDefault() : routing.isFor(destinationKey);
  }

  private boolean isDefault() {
    return Routing.includes(defaultKeys.get(), destinationKey);
  }

  /** A derived table goes by its table's name, which no destination can have. */
  private static boolean isDerived(String reader) {
    return TableName.parse(reader) != null;
  }

  private static @Nullable SequenceRange rangeOf(DeadLetter letter) {
    return letter.sequence() == 0 ? null : new SequenceRange(letter.sequence(), letter.sequence());
  }

  private Change enqueue(Notice notice) {
    DeadLetter letter = notice.letter();
    String identity =
        String.join(
            "\n",
            notice.kind(),
            gateway,
            store.get().toString(),
            String.valueOf(notice.about()),
            String.valueOf(letter == null ? notice.range() : rangeOf(letter)),
            letter == null ? notice.reason() : letter.id().toString());
    RecordId id = new RecordId(UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)), 0);
    Receipt receipt = letter == null ? clock.get() : letter.envelope().receipt();
    Protocol protocol = letter == null ? Protocol.HTTP : letter.envelope().sender().protocol();
    List<Header> headers =
        letter == null ? List.of() : shaper.deadLetterRowHeaders(letter.envelope());
    Routing routing = new Routing(table.name(), "", JsonFormat.JSON, List.of(destinationKey));
    Envelope envelope =
        new Envelope(new Sender(protocol, gateway), table.name(), headers, routing, receipt);
    ByteArrayOutputStream row = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(row)) {
      json.writeStartObject();
      write(json, notice, receipt);
      json.writeStringField(SystemColumn.HW_ID.column(), id.toString());
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Change.Enqueue(table, RecordGroup.of(id, envelope, row.toByteArray()));
  }

  private void write(JsonGenerator json, Notice notice, Receipt receipt) throws IOException {
    SequenceRange range = notice.range();
    json.writeStringField("kind", notice.kind());
    json.writeStringField("gateway", gateway);
    json.writeStringField("store", store.get().toString());
    json.writeStringField("table_name", Objects.toString(notice.about(), null));
    json.writeObjectField("first_sequence", range == null ? null : range.first());
    json.writeObjectField("last_sequence", range == null ? null : range.last());
    json.writeNumberField("received_at", receipt.wallMicros());
    DeadLetter letter = notice.letter();
    if (letter == null) {
      writeReason(json, notice.reason());
      return;
    }
    RedactedOrigin disclosed = shaper.redactedOrigin(letter);
    boolean isNew = notice.kind().equals("dead_letter");
    writeReason(
        json,
        disclosed.hidesFields() ? reasonWithoutFields(letter, isNew, disclosed) : notice.reason());
    json.writeStringField("record_id", letter.id().toString());
    json.writeStringField("protocol", letter.envelope().sender().protocol().label());
    json.writeStringField("device", disclosed.device());
    json.writeStringField("source", disclosed.source());
    if (isNew) {
      json.writeNumberField("payload_bytes", letter.payload().length);
      byte[] payload = disclosed.hidesFields() ? shapedRow(letter) : letter.payload();
      if (payload != null && !letter.envelope().routing().isOnlyDerived()) {
        RawFormat.writePayload(
            json, Arrays.copyOf(payload, Math.min(payload.length, MAX_PAYLOAD_BYTES)));
      }
    }
  }

  private static void writeReason(JsonGenerator json, String reason) throws IOException {
    // A reason may quote half of a surrogate pair, which no table takes.
    json.writeStringField("reason", new String(reason.getBytes(UTF_8), UTF_8));
  }

  /**
   * The reason to show if the route hides fields. A new rejection quotes only the shaped row, and a
   * missing table only the source. Any other reason may quote the payload, or predate the drop.
   */
  private static String reasonWithoutFields(
      DeadLetter letter, boolean isNew, RedactedOrigin disclosed) {
    if (letter.envelope().routing().route().equals(Router.AWAITED_ROUTE)) {
      return "it came while no fleet file was in force, so the details stay on the gateway";
    }
    boolean isAboutSource = letter.cause() == Cause.NO_TABLE || letter.cause() == Cause.FORBIDDEN;
    if ((isNew && letter.cause() == Cause.REJECTED)
        || (isAboutSource && disclosed.source().equals(letter.envelope().source()))) {
      return letter.reason();
    }
    String format = letter.envelope().routing().format().label();
    String fault =
        switch (letter.cause()) {
          case UNDECODABLE -> "it could not be decoded as " + format;
          case NO_TABLE -> "it had no table";
          case FORBIDDEN -> "its table was not allowed";
          case TOO_LARGE, CUT -> "it was too large";
          case REJECTED -> "it did not fit its table";
        };
    return fault + "; its route has drop or pick, so the details stay on the gateway";
  }

  /**
   * The dead letter's shaped row, or null if it has none. A long payload gives null too, since the
   * caller may be an event loop.
   */
  private byte @Nullable [] shapedRow(DeadLetter letter) {
    if (letter.sequence() == 0 || letter.payload().length > MAX_PAYLOAD_BYTES) {
      return null;
    }
    // Earlier versions stored forms' credentials, and redaction would miss them in a shaped row.
    if (FormRedaction.withoutCredentials(letter.payload()).length != letter.payload().length) {
      return null;
    }
    try {
      QueuedRecord record =
          new QueuedRecord(letter.sequence(), letter.id(), letter.envelope(), letter.payload());
      return shaper.shape(record).row().json();
    } catch (UnfitException | RuntimeException | StackOverflowError unshaped) {
      // This same failure may have made the dead letter, and must not also fail its write.
      return null;
    }
  }
}
