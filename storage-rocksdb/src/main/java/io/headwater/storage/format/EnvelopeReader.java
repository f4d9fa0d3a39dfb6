package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import java.util.List;
import java.util.UUID;

/** Reads what {@link EnvelopeWriter} wrote. The first envelope sets every field. */
final class EnvelopeReader {
  private final ByteReader in;
  private UUID origin = new UUID(0, 0);
  private Sender sender = new Sender(Protocol.MQTT, "");
  private String source = "";
  private List<Header> headers = List.of();
  private Routing routing = new Routing("", "", JsonFormat.JSON, List.of());
  private UUID bootId = new UUID(0, 0);
  private Receipt.ClockState clock = Receipt.ClockState.UNKNOWN;
  private long expectedCounter;
  private long wallMicros;
  private long monotonicMicros;

  /** The envelope of {@code count} records with consecutive ids. */
  record GroupHeader(RecordId firstId, Envelope envelope, int count) {}

  EnvelopeReader(ByteReader in) {
    this.in = in;
  }

  /** Reads an envelope, after its first varint: the bits of the fields that changed. */
  GroupHeader read(long changed) {
    if ((changed & EnvelopeWriter.ORIGIN) != 0) {
      origin = in.uuid();
    }
    if ((changed & EnvelopeWriter.SENDER) != 0) {
      sender = new Sender(Protocol.named(in.text()), in.text(), in.text(), sender.address());
    }
    if ((changed & EnvelopeWriter.SOURCE) != 0) {
      source = in.text();
    }
    if ((changed & EnvelopeWriter.HEADERS) != 0) {
      headers = in.list(() -> new Header(in.text(), in.sized()));
    }
    if ((changed & EnvelopeWriter.ROUTING) != 0) {
      routing =
          new Routing(in.text(), in.text(), WindowFormat.orSent(in.text()), in.list(in::text));
    }
    if ((changed & EnvelopeWriter.BOOT) != 0) {
      bootId = in.uuid();
      clock = Receipt.ClockState.valueOf(in.text());
    }
    if ((changed & EnvelopeWriter.ADDRESS) != 0) {
      sender = sender.at(in.text());
    }
    RecordId firstId = new RecordId(origin, expectedCounter + in.signed());
    wallMicros += in.signed();
    monotonicMicros += in.signed();
    int count = in.count();
    expectedCounter = firstId.counter() + count;
    Receipt receipt = new Receipt(wallMicros, bootId, monotonicMicros, clock);
    return new GroupHeader(firstId, new Envelope(sender, source, headers, routing, receipt), count);
  }
}
