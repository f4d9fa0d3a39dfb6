package io.headwater.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The dead letters, grouped by table and reason. Every call blocks. */
final class DeadLetterGroups {
  private static final int MAX_READ = 200_000;
  private static final int MAX_GROUPS = 100;
  private static final int SHOWN_PAYLOAD_BYTES = 600;
  private static final int SHOWN_NAME_CHARS = 300;

  private final DeadLetterOperations letters;

  DeadLetterGroups(DeadLetterOperations letters) {
    this.letters = letters;
  }

  /** The largest group first. Letters that would make one group too many are only counted. */
  ObjectNode list() throws IOException {
    Map<Key, Group> groups = new LinkedHashMap<>();
    long read =
        letters.list(
            letter -> true,
            MAX_READ,
            filed -> {
              Key key = Key.of(filed.letter());
              if (groups.size() < MAX_GROUPS || groups.containsKey(key)) {
                groups.computeIfAbsent(key, Group::new).add(filed);
              }
            });
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode list = json.putArray("groups");
    groups.values().stream()
        .sorted(Comparator.comparingLong(group -> -group.count))
        .forEach(group -> group.put(list.addObject()));
    return json.put("count", read)
        .put("ungrouped", read - groups.values().stream().mapToLong(group -> group.count).sum())
        .put("partial", read == MAX_READ);
  }

  /** Sends the letters of one group through today's routes. */
  ObjectNode replay(String groupId) throws IOException, Refusal {
    DeadLetterOperations.Replayed result =
        letters.replay(
            letter -> Key.of(letter).id().equals(groupId),
            DeadLetterOperations.ReplayCheck.ANY,
            done -> {});
    return Json.MAPPER
        .createObjectNode()
        .put("count", result.replayed())
        .put("left", result.left())
        .put("first_reason", result.firstReason());
  }

  private record Key(@Nullable String table, String reason) {
    static Key of(DeadLetter letter) {
      return new Key(
          Objects.toString(letter.table(), null), ReasonPatterns.pattern(letter.reason()));
    }

    String id() {
      return UUID.nameUUIDFromBytes((table + " " + reason).getBytes(UTF_8)).toString();
    }
  }

  private static final class Group {
    private final Key key;
    private final Set<String> destinations = new TreeSet<>();
    private final ObjectNode example = Json.MAPPER.createObjectNode();
    private long count;
    private Instant first = Instant.MAX;
    private Instant last = Instant.MIN;

    Group(Key key) {
      this.key = key;
    }

    void add(FiledDeadLetter filed) {
      DeadLetter letter = filed.letter();
      Instant received = letter.envelope().receipt().wallTime();
      first = received.isBefore(first) ? received : first;
      last = received.isAfter(last) ? received : last;
      destinations.add(filed.destination());
      if (count++ == 0) {
        describe(letter);
      }
    }

    void put(ObjectNode json) {
      json.put("id", key.id())
          .put("table", key.table())
          .put("destination", String.join(", ", destinations))
          .put("reason", key.reason())
          .put("count", count)
          .put("first", first.toString())
          .put("last", last.toString())
          .set("example", example);
    }

    private void describe(DeadLetter letter) {
      byte[] payload = letter.payload();
      byte[] start = Arrays.copyOf(payload, Math.min(payload.length, SHOWN_PAYLOAD_BYTES));
      String more = start.length < payload.length ? "…" : "";
      example
          .put("device", Text.shorten(letter.envelope().sender().device(), SHOWN_NAME_CHARS))
          .put("source", Text.shorten(letter.envelope().source(), SHOWN_NAME_CHARS))
          .put("reason", letter.reason());
      if (Utf8.isText(payload)) {
        example.put("payload", new String(start, UTF_8) + more);
      } else {
        example.put("payload_base64", Base64.getEncoder().encodeToString(start) + more);
      }
    }
  }
}
