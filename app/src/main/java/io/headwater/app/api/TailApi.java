package io.headwater.app.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.json.Json;
import io.headwater.app.json.RecordJson;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.core.watch.TrafficMonitor;
import io.headwater.core.watch.TrafficTap;
import io.headwater.core.watch.UnstoredMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The command that streams a sample of the traffic until its caller hangs up. */
public final class TailApi implements TrafficTap.Reader {
  public static final AdminCommand<TrafficMonitor, Request, Void> COMMAND =
      new AdminCommand<>("/api/tail", CommandKind.TAIL, Request.class, Void.class, TailApi::run);

  /** The kind of line that counts the records that came too fast to be shown. */
  public static final String SKIPPED = "skipped";

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int POLLS_PER_KEEP_ALIVE = 20;
  private static final int MAX_PAYLOAD_BYTES = 2 * Sizes.KB;
  private static final int MAX_HEADERS = 16;
  private static final int MAX_HEADER_BYTES = 256;
  private static final int MAX_NAME_CHARS = 512;

  private final List<JsonNode> items = new ArrayList<>();

  /**
   * The globs that filter the traffic. A glob that is absent or empty matches everything.
   *
   * @param source may be a route's pattern instead, such as {@code plant/#}
   * @param all whether to send the messages that are refused or left out too
   */
  public record Request(
      @Nullable String table,
      @Nullable String device,
      @Nullable String source,
      @Nullable Boolean all) {}

  private TailApi() {}

  private static Void run(TrafficMonitor traffic, Request request, CommandOutput output)
      throws IOException {
    TrafficTap tap =
        new TrafficTap(
            glob(request.table()),
            glob(request.device()),
            sources(request.source()),
            Objects.requireNonNullElse(request.all(), false));
    traffic.attach(tap);
    try {
      output.progress(0);
      for (int quietPolls = 0; ; ) {
        LockSupport.parkNanos(POLL_NANOS);
        quietPolls = new TailApi().send(tap, output) ? 0 : quietPolls + 1;
        if (quietPolls == POLLS_PER_KEEP_ALIVE) {
          output.progress(0);
          quietPolls = 0;
        }
      }
    } finally {
      traffic.detach(tap);
    }
  }

  /** Sends what the tap has collected, and returns whether there was anything. */
  private boolean send(TrafficTap tap, CommandOutput output) throws IOException {
    long skipped = tap.take(this);
    for (JsonNode item : items) {
      output.item(item);
    }
    if (skipped > 0) {
      output.send(SKIPPED, Json.tree(skipped));
    }
    output.flush();
    return skipped > 0 || !items.isEmpty();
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

  @Override
  public void unstored(UnstoredMessage message) {
    byte[] start = cut(message.payload(), MAX_PAYLOAD_BYTES);
    ObjectNode item = RecordJson.of(message.table(), cut(message.envelope()), start);
    add(item.put("outcome", message.outcome()).put("reason", message.reason()), message.payload());
  }

  private void add(ObjectNode item, byte[] payload) {
    String escaped = item.has("payload") ? null : Utf8.escaped(cut(payload, MAX_PAYLOAD_BYTES));
    if (escaped != null) {
      item.put("payload_escaped", escaped);
    }
    items.add(
        item.put("payload_bytes", payload.length).put("cut", payload.length > MAX_PAYLOAD_BYTES));
  }

  private static Predicate<String> sources(@Nullable String filter) {
    Glob glob = glob(filter);
    try {
      return new SourcePattern(glob.toString())::matches;
    } catch (IllegalArgumentException notAPattern) {
      return glob::matches;
    }
  }

  private static Glob glob(@Nullable String pattern) {
    return new Glob(pattern == null || pattern.isEmpty() ? "*" : pattern);
  }

  private static Envelope cut(Envelope envelope) {
    Sender sender = envelope.sender();
    String device = Text.shorten(sender.device(), MAX_NAME_CHARS);
    return new Envelope(
        new Sender(sender.protocol(), device, sender.client()),
        Text.shorten(envelope.source(), MAX_NAME_CHARS),
        envelope.headers().stream().limit(MAX_HEADERS).map(TailApi::cut).toList(),
        envelope.routing(),
        envelope.receipt());
  }

  private static Header cut(Header header) {
    String name = Text.shorten(header.name(), MAX_HEADER_BYTES);
    return new Header(name, cut(header.value(), MAX_HEADER_BYTES));
  }

  /** Cuts between characters, so that text stays text. */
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
}
