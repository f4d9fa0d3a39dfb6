package io.headwater.core.ingest;

import io.headwater.core.format.FormatState;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Format;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.DecodedMessage;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.route.decode.SortObserver;
import io.headwater.core.route.decode.SortedMessage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The records that a message would become. A preview needs no queue, and changes no state.
 *
 * @param target its table and, in the routing, its route; or why it has none
 * @param byTable the records as the queue would hold them, numbered from 1 in each table
 * @param filtered the number of records that a route's filter took out
 */
public record MessagePreview(
    RouteTarget target, Map<TableName, List<QueuedRecord>> byTable, int filtered) {
  /**
   * Routes and decodes a message. A preview knows no Sparkplug births.
   *
   * @throws Refusal if the payload cannot be decoded or is too large
   */
  public static MessagePreview of(Router router, Limits limits, Sender sender, Message message)
      throws Refusal {
    return of(router, limits, sender, message, null);
  }

  /** Like the other {@code of}, and tells the observer how each {@code where} decides. */
  public static MessagePreview of(
      Router router, Limits limits, Sender sender, Message message, @Nullable SortObserver observer)
      throws Refusal {
    RoutedMessage routed = RoutedMessage.of(router, sender, message, now());
    byte[] payload = Redaction.ofPayload(router, message, routed.envelope()).value();
    if (!(routed.target() instanceof RouteTarget.Decodable target) || payload.length == 0) {
      return new MessagePreview(routed.target(), Map.of(), 0);
    }
    PayloadDecoder decoder = limits.decoder();
    DecodedMessage decoded =
        decoder.decode(payload, routed.envelope(), target.reading(), FormatState.NONE);
    return of(target, routed.sort(decoder, decoded, payload.length, observer));
  }

  /** Like {@link #of}, for a payload that is one record, and was decoded from this format. */
  public static MessagePreview ofRecord(
      Router router, Limits limits, Sender sender, Message message, Format format) throws Refusal {
    RoutedMessage routed = RoutedMessage.of(router, sender, message, now()).decodedFrom(format);
    if (!(routed.target() instanceof RouteTarget.Decodable target)) {
      return new MessagePreview(routed.target(), Map.of(), 0);
    }
    return of(target, routed.reread(limits.decoder(), message.payload(), target.reading()));
  }

  private static Receipt now() {
    long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return new Receipt(nowMicros, new UUID(0, 0), 0, Receipt.ClockState.UNKNOWN);
  }

  private static MessagePreview of(RouteTarget target, SortedMessage sorted) {
    Map<TableName, List<QueuedRecord>> byTable = new LinkedHashMap<>();
    UUID origin = UUID.randomUUID();
    AtomicLong ids = new AtomicLong();
    int filtered = 0;
    for (SortedMessage.Part part : sorted.parts()) {
      filtered += part.records().filtered();
      part.records()
          .forEach(
              (envelope, from, offset, length) -> {
                List<QueuedRecord> records =
                    byTable.computeIfAbsent(part.table(), table -> new ArrayList<>());
                byte[] record = Arrays.copyOfRange(from, offset, offset + length);
                RecordId id = new RecordId(origin, ids.incrementAndGet());
                records.add(new QueuedRecord(records.size() + 1L, id, envelope, record));
              });
    }
    return new MessagePreview(target, byTable, filtered);
  }

  /** The records of all tables. */
  public List<QueuedRecord> records() {
    return byTable.values().stream().flatMap(List::stream).toList();
  }
}
