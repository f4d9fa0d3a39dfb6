package io.headwater.core.ingest;

import io.headwater.core.format.FormatState;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.DecodedMessage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * The records that a message would become. A preview needs no queue, and changes no state.
 *
 * @param target its table and, in the routing, its route; or why it has none
 * @param records as the queue would hold them, numbered from 1
 * @param filtered the number of records that the route's filter took out
 */
public record MessagePreview(RouteTarget target, List<QueuedRecord> records, int filtered) {
  /**
   * Routes and decodes a message. A preview knows no Sparkplug births.
   *
   * @throws Refusal if the payload cannot be decoded or is too large
   */
  public static MessagePreview of(Router router, Limits limits, Sender sender, Message message)
      throws Refusal {
    long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    Receipt receipt = new Receipt(nowMicros, new UUID(0, 0), 0, Receipt.ClockState.UNKNOWN);
    RoutedMessage routed = RoutedMessage.of(router, sender, message, receipt);
    byte[] payload = Redaction.ofPayload(router, message, routed.envelope()).value();
    if (!(routed.target() instanceof RouteTarget.Table table) || payload.length == 0) {
      return new MessagePreview(routed.target(), List.of(), 0);
    }
    DecodedMessage decoded =
        limits.decoder().decode(payload, routed.envelope(), table.reading(), FormatState.NONE);
    RecordId firstId = new RecordId(UUID.randomUUID(), 1);
    List<QueuedRecord> records = new ArrayList<>();
    decoded.forEach(
        (envelope, from, offset, length) -> {
          int index = records.size();
          byte[] record = Arrays.copyOfRange(from, offset, offset + length);
          records.add(new QueuedRecord(index + 1L, firstId.plus(index), envelope, record));
        });
    return new MessagePreview(table, records, decoded.filtered());
  }
}
