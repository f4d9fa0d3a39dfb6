package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.backlog.RecordJson;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.core.watch.TrafficMonitor;
import io.headwater.core.watch.TrafficTap;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.util.Arrays;

/** Streams a sample of the traffic as JSON Lines. Runs on the admin listener's event loop. */
final class TailApi {
  private static final int MAX_LISTENERS = 8;
  private static final long POLL_MILLIS = 250;
  private static final int POLLS_PER_KEEP_ALIVE = 20;
  private static final int MAX_PAYLOAD_BYTES = 2 * Sizes.KB;
  private static final int MAX_HEADERS = 16;
  private static final int MAX_HEADER_BYTES = 256;
  private static final int MAX_NAME_CHARS = 512;
  private static final String KEEP_ALIVE = "{\"progress\":0}\n";

  private final TrafficMonitor watch;
  private int listeners;

  TailApi(TrafficMonitor watch) {
    this.watch = watch;
  }

  Future<Void> start(Buffer body, HttpServerResponse response) {
    TrafficTap tap;
    try {
      Arguments filter = Arguments.of(body, "table", "device", "source");
      tap = new TrafficTap(filter.glob("table"), filter.glob("device"), filter.glob("source"));
    } catch (IOException e) {
      return Future.failedFuture(ApiError.badRequest(e.getMessage()));
    }
    if (listeners == MAX_LISTENERS) {
      return Future.failedFuture(
          ApiError.unavailable(MAX_LISTENERS + " tails are running; try again when one has ended"));
    }
    listeners++;
    watch.attach(tap);
    response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, OperationsApi.CONTENT_TYPE);
    response.write(KEEP_ALIVE);
    Vertx vertx = Vertx.currentContext().owner();
    Lines lines = new Lines(tap, response);
    vertx.setPeriodic(
        POLL_MILLIS,
        timer -> {
          if (response.closed()) {
            vertx.cancelTimer(timer);
            watch.detach(tap);
            listeners--;
          } else if (!response.writeQueueFull()) {
            lines.send();
          }
        });
    return Future.succeededFuture();
  }

  private static Envelope cut(Envelope envelope) {
    Sender sender = envelope.sender();
    return new Envelope(
        new Sender(
            sender.protocol(), Text.shorten(sender.device(), MAX_NAME_CHARS), sender.client()),
        Text.shorten(envelope.source(), MAX_NAME_CHARS),
        envelope.headers().stream()
            .limit(MAX_HEADERS)
            .map(
                header ->
                    new Header(
                        Text.shorten(header.name(), MAX_HEADER_BYTES),
                        cut(header.value(), MAX_HEADER_BYTES)))
            .toList(),
        envelope.routing(),
        envelope.receipt());
  }

  /** Never within a character, so that text stays text. */
  private static byte[] cut(byte[] bytes, int maxBytes) {
    if (bytes.length <= maxBytes) {
      return bytes;
    }
    int end = maxBytes;
    while (end > maxBytes - 3 && (bytes[end] & 0xC0) == 0x80) {
      end--;
    }
    return Arrays.copyOf(bytes, end);
  }

  private static final class Lines implements TrafficTap.Reader {
    private final TrafficTap tap;
    private final HttpServerResponse response;
    private final StringBuilder chunk = new StringBuilder();
    private int quietPolls;

    Lines(TrafficTap tap, HttpServerResponse response) {
      this.tap = tap;
      this.response = response;
    }

    void send() {
      long skipped = tap.take(this);
      if (skipped > 0) {
        chunk.append("{\"skipped\":").append(skipped).append("}\n");
      }
      if (!chunk.isEmpty() || ++quietPolls == POLLS_PER_KEEP_ALIVE) {
        response.write(chunk.isEmpty() ? KEEP_ALIVE : chunk.toString());
        chunk.setLength(0);
        quietPolls = 0;
      }
    }

    @Override
    public void record(TableName table, QueuedRecord record) {
      QueuedRecord shown =
          new QueuedRecord(
              0, record.id(), cut(record.envelope()), cut(record.payload(), MAX_PAYLOAD_BYTES));
      add(RecordJson.of(new TableRecord(table, shown)), record.payload());
    }

    @Override
    public void deadLetter(DeadLetter letter) {
      DeadLetter shown =
          new DeadLetter(
              letter.id(),
              cut(letter.envelope()),
              letter.table(),
              letter.sequence(),
              cut(letter.payload(), MAX_PAYLOAD_BYTES),
              letter.cause(),
              letter.reason());
      ObjectNode item = RecordJson.of(new FiledDeadLetter(0, "", shown));
      item.remove("destination");
      add(item, letter.payload());
    }

    private void add(ObjectNode item, byte[] payload) {
      item.put("payload_bytes", payload.length).put("cut", payload.length > MAX_PAYLOAD_BYTES);
      chunk.append("{\"item\":").append(item).append("}\n");
    }
  }
}
