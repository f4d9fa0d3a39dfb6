package io.headwater.core.shape;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.TestQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a destination is sent of a route with {@code drop} or {@code pick}. */
class DroppedFieldsTest {
  private static final TableName TABLE = new TableName(RouteFixture.TABLE);
  private static final String SECRET = "s3cr3t";
  private static final List<String> SPELLINGS =
      List.of("password", "Password", "PASSWORD", "pass\\u0077ord", " password", "x.password");
  private static final List<String> STEPS =
      List.of(
          "",
          "flatten: true",
          "split: r",
          "split: r, flatten: true",
          "pick: d",
          "pick: d, split: d.r, keep: {r: kept, e: other}",
          "rename: {d: moved, d.e: up, password: pw}",
          "flatten: true, rename: {d: moved}, keep: {d: kept}",
          "set: {k: clash}",
          "device: password");

  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void aMarkedSecretIsInNothingThatADestinationReceives() throws Exception {
    Random random = new Random(13);
    fixture.routes(
        IntStream.range(0, STEPS.size())
            .mapToObj(
                i ->
                    "{match: 'r%d/{key}', table: %s, drop: [password, '{key}'], %s}"
                        .formatted(i, TABLE, STEPS.get(i)))
            .collect(Collectors.joining(",")));
    for (int i = 0; i < 200; i++) {
      String payload = json(object(random, 3));
      if (i % 4 == 0) {
        payload = payload.replace('"' + SECRET + '"', SECRET);
      } else if (i % 7 == 0) {
        payload = payload.substring(0, payload.length() - 1);
      }
      fixture.send("r" + random.nextInt(STEPS.size()) + "/" + SECRET, payload);
    }
    assertThat(fixture.store.deadLetters())
        .hasSizeGreaterThan(40)
        .allSatisfy(letter -> assertThat(letter.reason()).doesNotContain(SECRET))
        .allSatisfy(letter -> assertThat(letter.payload()).asString(UTF_8).contains(SECRET));

    List<String> sent = everythingSent();
    assertThat(sent).noneMatch(row -> row.contains(SECRET));
    assertThat(sent).filteredOn(row -> row.contains("\"payload\"")).hasSizeGreaterThan(50);
    assertThat(sent).filteredOn(row -> row.contains("visible")).hasSizeGreaterThan(100);

    fixture.routes("");
    assertThat(everythingSent()).hasSameSizeAs(sent).noneMatch(row -> row.contains(SECRET));
  }

  @Test
  void theTableHasTheShapedRowAndNothingThatPickLeftOut() throws Exception {
    fixture.route("pick: d");
    fixture.send("in", json("{'d':{'t':1},'key':'s3cr3t'}{'key':'s3cr3t'}"));
    fixture.send("in", json("{'key':s3cr3t}"));

    assertThat(everythingSent())
        .noneMatch(row -> row.contains(SECRET))
        .anyMatch(row -> row.contains("\"payload\":\"{\\\"t\\\":1}\""))
        .anyMatch(row -> row.contains("the route picks 'd'"))
        .anyMatch(row -> row.contains("could not be decoded as json"));
  }

  @Test
  void aRecordThatWasQueuedAsRawIsNotSentPastANewDrop() throws Exception {
    fixture.route("format: raw");
    fixture.send("in", json("{'password':'s3cr3t'}"));
    fixture.route("drop: password");

    assertThatThrownBy(fixture::rows).hasMessageContaining("queued as raw");
    assertThat(everythingSent()).noneMatch(row -> row.contains(SECRET));
  }

  @Test
  void aRawRowLosesItsPayloadInEitherFormAndADroppedLevelOfItsSource() throws Exception {
    fixture.routes(
        "{match: '{device}/{key...}', table: %s, format: raw,".formatted(TABLE)
            + " drop: [payload, received_at, '{device}', '{key}']}");
    fixture.send("cam/s3/cr3t", new byte[] {-1});
    assertThat(fixture.rows()).containsExactly("{'source':'cam/{key}','device':'cam'}");
  }

  @Test
  void aLetterLeavesItsRouteOnlyForOneThatDropsAsMuch() throws Exception {
    fixture.route("drop: password");
    fixture.send("in/a", "t,password\n1,s3cr3t");
    fixture.routes("{match: '#', table: " + TABLE + ", format: raw}");
    assertThat(replay().firstReason()).contains("would no longer apply");
    assertThat(fixture.records()).isEmpty();

    fixture.routes("{match: '#', table: " + TABLE + ", format: csv, drop: [Password, pin]}");
    assertThat(replay().replayed()).isEqualTo(1);
    assertThat(fixture.rows()).containsExactly("{'t':1}");
  }

  @Test
  void jsonInAStringLosesItsDroppedFieldsAndOtherTextStaysAsItIs() throws Exception {
    fixture.route("drop: [password, users.pin]");
    fixture.send("in", json("{'a':'{\\'t\\':1,\\'Password\\':2}','b':['{ \\'pin\\': 3 }']}"));
    fixture.send("in", json("{'a':{'users':'[{\\'pin\\':4,\\'n\\':5}]'},'b':'a \\'password\\''}"));
    fixture.send("in", json("'{\\'t\\':6,\\'password\\':7}'"));
    assertThat(fixture.rows())
        .containsExactly(
            "{'a':'{\\'t\\':1}','b':['{ \\'pin\\': 3 }']}",
            "{'a':{'users':'[{\\'n\\':5}]'},'b':'a \\'password\\''}",
            "{'value':'{\\'t\\':6}'}");

    fixture.send("in", json("data {'password':'s3cr3t'}"));
    fixture.send("in", json("{'a':['{\\'password\\':\\'s3cr3t']}"));
    fixture.send(
        "in", json("{'a':'{\\'b\\':\\'{\\\\\\'password\\\\\\':\\\\\\'s3cr3t\\\\\\'}\\'}'}"));
    assertThat(everythingSent())
        .noneMatch(row -> row.contains(SECRET))
        .filteredOn(row -> row.contains("has the dropped field 'password'"))
        .hasSize(3);
  }

  @Test
  void aRawPayloadKeepsAFieldThatIsNamedLikeADroppedColumn() throws Exception {
    fixture.route("format: raw, drop: [device, received_at]");
    fixture.send("in", json("{'device':1}"));
    assertThat(fixture.rows()).containsExactly("{'source':'in','payload':'{\\'device\\':1}'}");
  }

  @Test
  void aNewDropReachesTheRowsOfTheDeadLetterTableThatAreQueued() throws Exception {
    String route = "{match: 'in/{device}', table: " + TABLE + ", drop: [%s]}";
    for (String earlier : List.of("", "pin")) {
      fixture.routes(route.formatted(earlier));
      fixture.send("in/s3cr3t", json("{'password':'s3cr3t'}"));
      fixture.send("in/s3cr3t", json("{'password':s3cr3t}"));
      List<QueuedRecord> queued =
          letterRows(fixture.records().stream().map(this::rejection).toList());
      assertThat(forwarded(queued)).anyMatch(row -> row.contains("password"));

      fixture.routes(route.formatted("password, '{device}'"));
      assertThat(forwarded(queued))
          .allMatch(row -> row.contains("\"source\":\"in/{device}\""))
          .noneMatch(row -> row.contains(SECRET));
    }
  }

  private Change rejection(QueuedRecord record) {
    return rejection(record, "no column for '" + SECRET + "'");
  }

  private static Change rejection(QueuedRecord record, String reason) {
    SequenceRange range = new SequenceRange(record.sequence(), record.sequence());
    return new Change.Deliver(
        TestQueue.DESTINATION, TABLE, range, 0, List.of(rejected(record, reason)), Set.of());
  }

  private DeadLetterOperations.Replayed replay() throws Exception {
    return new DeadLetterOperations(
            fixture.store.queue(), new Rerouter(fixture.ingest, name -> null), fixture.shaper)
        .replay(letter -> true, DeadLetterOperations.ReplayCheck.ANY, done -> {});
  }

  /** Each record's row, and the dead-letter table's rows if every record is then rejected. */
  private List<String> everythingSent() throws Exception {
    RowMaker rows =
        new RowMaker(
            fixture.shaper,
            ClockHistory.open(MachineClock.system(), fixture.store.queue()),
            new GatewayIdentity("gw", () -> new UUID(0, 9), Set.of(SystemColumn.values())),
            /* timeColumn= */ null);
    List<String> sent = new ArrayList<>();
    List<Change> changes = new ArrayList<>();
    for (QueuedRecord record : fixture.records()) {
      String reason;
      try {
        sent.add(new String(rows.make(record, null).json(), UTF_8));
        reason = "rejected";
      } catch (UnfitException e) {
        reason = e.reason();
      }
      changes.add(rejection(record, reason));
      DeadLetter olderThanTheDrop = rejected(record, "no column for '" + SECRET + "'");
      changes.add(
          new Change.ReplayDeadLetter(
              new FiledDeadLetter(1, TestQueue.DESTINATION, olderThanTheDrop)));
    }
    sent.addAll(forwarded(letterRows(changes)));
    return sent;
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'s':'x','password':'%s'}", "{'password':%s}"})
  void aDeadLetterWithNoRouteYetHidesWhatAnyOfItsRoutesDrops(String payload) throws Exception {
    fixture.routes(
        """
        {match: 'in/#', where: 's > 1', table: main.iot.alarms},
        {match: 'in/{token}', table: main.iot.rows, drop: [password, '{token}']}\
        """);
    Verdict verdict = fixture.send("in/" + SECRET, RouteFixture.json(payload.formatted(SECRET)));
    assertThat(RouteFixture.reason(verdict)).doesNotContain(SECRET);
    assertThat(forwarded(letterRows(List.of())))
        .singleElement()
        .asString()
        .contains("in/{token}")
        .doesNotContain(SECRET);
  }

  @Test
  void aDropThatALaterRouteGainsAppliesToQueuedRowsAboutItsDeadLetters() throws Exception {
    String routes =
        "{match: 'in/#', where: 's > 1', table: a.b.c}, {match: 'in/#', table: main.iot.rows%s}";
    fixture.routes(routes.formatted(""));
    fixture.send("in", RouteFixture.json("{'s':'x','password':'" + SECRET + "'}"));
    List<QueuedRecord> rows = letterRows(List.of());
    assertThat(forwarded(rows).get(0)).contains(SECRET);
    fixture.routes(routes.formatted(", drop: [password]"));
    assertThat(forwarded(rows).get(0)).doesNotContain(SECRET);
  }

  @Test
  void aDeadLetterLeavesARouteThatDropsOnlyIfSuchARoutePassesItOn() throws Exception {
    String first = "{match: 'in/#', where: '%s', table: a.b.c, drop: [password]}, ";
    String rest = "{match: 'in/#', table: main.iot.rows}";
    fixture.routes(first.formatted("s > 1") + rest);
    fixture.send("in", RouteFixture.json("{'s':'x'}"));
    Envelope letter = fixture.store.deadLetters().get(0).envelope();
    fixture.routes(first.formatted("IS_NUMBER(s) && s > 1") + rest);
    fixture.shaper.requireSameDrops(letter, "in/#");
    fixture.routes(rest);
    assertThatThrownBy(() -> fixture.shaper.requireSameDrops(letter, "in/#"))
        .hasMessageContaining("would no longer apply");
  }

  @ParameterizedTest
  @CsvSource({"'drop: [pwd]', 1", "'flatten: true', 0"})
  void aFormKeepsACredentialForAConditionOnlyIfNoRouteWouldSendIt(String later, int passes)
      throws Exception {
    fixture.routes(
        "{match: 'in/#', format: form, where: \"pwd == '%s'\", drop: [pwd], table: a.b.c}, {match: '#', table: main.iot.rows, %s}"
            .formatted(SECRET, later));
    fixture.send("in", "a=1&pwd=" + SECRET);
    fixture.send("in", "a=1&pwd=wrong");
    assertThat(fixture.rows("a.b.c")).hasSize(passes).allMatch("{'a':1}"::equals);
    assertThat(fixture.rows()).hasSize(2 - passes).allMatch("{'a':1}"::equals);
  }

  /** The rows that tell of these changes, and of the messages that were kept as dead letters. */
  private List<QueuedRecord> letterRows(List<Change> told) {
    List<Change> changes = new ArrayList<>(told);
    fixture.store.deadLetters().forEach(letter -> changes.add(new Change.AddDeadLetter(letter)));
    DeadLetterTable table =
        new DeadLetterTable(
            new TableName("main.iot.dead"),
            TestQueue.DESTINATION,
            fixture.store.queue().destinationKey(TestQueue.DESTINATION),
            List::of,
            "gw",
            () -> new UUID(0, 9),
            MachineClock.system()::now,
            fixture.shaper);
    List<QueuedRecord> rows = new ArrayList<>();
    for (Change change : table.withRows(changes)) {
      if (change instanceof Change.Enqueue row) {
        byte[] json = new ByteReader(row.group().payloads()).sized();
        rows.add(new QueuedRecord(1, row.group().firstId(), row.group().envelope(), json));
      }
    }
    return rows;
  }

  private List<String> forwarded(List<QueuedRecord> records) throws UnfitException {
    List<String> sent = new ArrayList<>();
    for (QueuedRecord record : records) {
      sent.add(new String(fixture.shaper.shape(record).row().json(), UTF_8));
    }
    return sent;
  }

  private static DeadLetter rejected(QueuedRecord record, String reason) {
    return new DeadLetter(
        record.id(),
        record.envelope(),
        TABLE,
        record.sequence(),
        record.payload(),
        DeadLetter.Cause.REJECTED,
        reason);
  }

  private static String object(Random random, int depth) {
    List<String> members = new ArrayList<>(List.of("'k':'visible'"));
    for (String key : List.of("d", "e", "r")) {
      if (depth > 0 && random.nextInt(3) > 0) {
        String inner = object(random, depth - 1);
        members.add(
            "'" + key + "':" + (key.equals("r") ? "[" + inner + ",[" + inner + "]]" : inner));
      }
    }
    String secret =
        List.of("'%s'", "{'v':'%s'}", "['%s']").get(random.nextInt(3)).formatted(SECRET);
    members.add(
        random.nextInt(members.size() + 1),
        "'" + SPELLINGS.get(random.nextInt(SPELLINGS.size())) + "':" + secret);
    return "{" + String.join(",", members) + "}";
  }
}
