package io.headwater.storage.format;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes envelopes one after another, each as its difference from the one before. */
final class EnvelopeWriter {
  static final int ORIGIN = 1;
  static final int SENDER = 2;
  static final int SOURCE = 4;
  static final int HEADERS = 8;
  static final int ROUTING = 16;
  static final int BOOT = 32;
  static final int ADDRESS = 64;

  /** Stands in place of an envelope in a run. The count of freed records follows it. */
  static final int FREED = 128;

  private final ByteWriter out;
  private @Nullable Envelope previous;
  private RecordId expectedId = new RecordId(new UUID(0, 0), 0);
  private long wallMicros;
  private long monotonicMicros;

  EnvelopeWriter(ByteWriter out) {
    this.out = out;
  }

  /** Writes the envelope of {@code count} records with consecutive ids. */
  void write(RecordId firstId, Envelope envelope, int count) {
    int changed = changedFields(firstId, envelope);
    out.varint(changed);
    if ((changed & ORIGIN) != 0) {
      out.uuid(firstId.origin());
    }
    Sender sender = envelope.sender();
    if ((changed & SENDER) != 0) {
      out.text(sender.protocol().name()).text(sender.device()).text(sender.client());
    }
    if ((changed & SOURCE) != 0) {
      out.text(envelope.source());
    }
    if ((changed & HEADERS) != 0) {
      out.list(envelope.headers(), header -> out.text(header.name()).sized(header.value()));
    }
    if ((changed & ROUTING) != 0) {
      Routing routing = envelope.routing();
      out.text(routing.namedTable()).text(routing.route()).text(routing.format().name());
      out.list(routing.destinations(), out::text);
    }
    Receipt receipt = envelope.receipt();
    if ((changed & BOOT) != 0) {
      out.uuid(receipt.bootId()).text(receipt.clock().name());
    }
    if ((changed & ADDRESS) != 0) {
      out.text(sender.address());
    }
    out.signed(firstId.counter() - expectedId.counter());
    out.signed(receipt.wallMicros() - wallMicros);
    out.signed(receipt.monotonicMicros() - monotonicMicros).varint(count);
    previous = envelope;
    expectedId = firstId.plus(count);
    wallMicros = receipt.wallMicros();
    monotonicMicros = receipt.monotonicMicros();
  }

  private int changedFields(RecordId firstId, Envelope next) {
    Envelope last = previous;
    if (last == null) {
      return ORIGIN | SENDER | SOURCE | HEADERS | ROUTING | BOOT | ADDRESS;
    }
    boolean sameBoot =
        last.receipt().bootId().equals(next.receipt().bootId())
            && last.receipt().clock() == next.receipt().clock();
    return (expectedId.origin().equals(firstId.origin()) ? 0 : ORIGIN)
        | (last.sender().equals(next.sender()) ? 0 : SENDER)
        | (last.source().equals(next.source()) ? 0 : SOURCE)
        | (last.headers().equals(next.headers()) ? 0 : HEADERS)
        | (last.routing().equals(next.routing()) ? 0 : ROUTING)
        | (sameBoot ? 0 : BOOT)
        | (last.sender().address().equals(next.sender().address()) ? 0 : ADDRESS);
  }
}
