package io.headwater.app.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The dead letters, grouped by table and reason. Every call blocks. */
record DeadLetterGroups(DeadLetterOperations deadLetters) {
  private static final int MAX_READ = 200_000;
  private static final int MAX_GROUPS = 100;
  private static final int SHOWN_PAYLOAD_BYTES = 600;
  private static final int SHOWN_NAME_CHARS = 300;

  /** With {@code partial}, more dead letters are stored than the {@code count} that were read. */
  record Groups(List<Group> groups, long count, long ungrouped, boolean partial) {}

  /** The dead letters of one table and reason, with the times of the first and the last. */
  record Group(
      String id,
      @Nullable String table,
      String destination,
      String reason,
      long count,
      String first,
      String last,
      Example example) {}

  /** The start of a group's first dead letter, as text or else as base64. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Example(
      String device,
      String source,
      String reason,
      @Nullable String payload,
      @Nullable String payloadBase64) {}

  record Replayed(long count, long left, String firstReason) {}

  /** Lists the largest group first. Dead letters beyond the last group are only counted. */
  Groups list() throws IOException {
    Map<Key, GroupBuilder> builders = new LinkedHashMap<>();
    long read = deadLetters.list(letter -> true, MAX_READ, filed -> add(filed, builders));
    List<Group> groups =
        builders.entrySet().stream()
            .map(entry -> entry.getValue().build(entry.getKey()))
            .sorted(Comparator.comparingLong(group -> -group.count()))
            .toList();
    long grouped = groups.stream().mapToLong(Group::count).sum();
    return new Groups(groups, read, read - grouped, read == MAX_READ);
  }

  /** Sends the dead letters of one group through today's routes. */
  Replayed replay(String groupId) throws IOException, Refusal {
    Predicate<DeadLetter> inGroup = letter -> Key.of(letter).id().equals(groupId);
    DeadLetterOperations.Replayed result =
        deadLetters.replay(inGroup, DeadLetterOperations.ReplayCheck.ANY, done -> {});
    return new Replayed(result.replayed(), result.left(), result.firstReason());
  }

  private static void add(FiledDeadLetter filed, Map<Key, GroupBuilder> builders) {
    Key key = Key.of(filed.letter());
    if (builders.size() < MAX_GROUPS || builders.containsKey(key)) {
      builders.computeIfAbsent(key, first -> new GroupBuilder(filed.letter())).add(filed);
    }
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

  private static final class GroupBuilder {
    private final Set<String> destinations = new TreeSet<>();
    private final Example example;
    private long count;
    private Instant first = Instant.MAX;
    private Instant last = Instant.MIN;

    GroupBuilder(DeadLetter letter) {
      byte[] payload = letter.payload();
      byte[] start = Arrays.copyOf(payload, Math.min(payload.length, SHOWN_PAYLOAD_BYTES));
      String more = start.length < payload.length ? "…" : "";
      boolean isText = Utf8.isText(payload);
      example =
          new Example(
              Text.shorten(letter.envelope().sender().device(), SHOWN_NAME_CHARS),
              Text.shorten(letter.envelope().source(), SHOWN_NAME_CHARS),
              letter.reason(),
              isText ? new String(start, UTF_8) + more : null,
              isText ? null : Base64.getEncoder().encodeToString(start) + more);
    }

    void add(FiledDeadLetter filed) {
      Instant received = filed.letter().envelope().receipt().wallTime();
      first = received.isBefore(first) ? received : first;
      last = received.isAfter(last) ? received : last;
      destinations.add(filed.destination());
      count++;
    }

    Group build(Key key) {
      String names = String.join(", ", destinations);
      String from = first.toString();
      String to = last.toString();
      return new Group(key.id(), key.table(), names, key.reason(), count, from, to, example);
    }
  }
}
