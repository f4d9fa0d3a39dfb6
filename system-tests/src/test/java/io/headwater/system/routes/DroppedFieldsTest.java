package io.headwater.system.routes;

import static io.headwater.system.routes.Site.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.shape.UnfitException;
import io.headwater.storage.QueueFixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a destination is sent of a route with {@code drop} or {@code pick}. */
class DroppedFieldsTest {
  private static final TableName TABLE = new TableName(Site.TABLE);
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

  @AutoClose private Site site;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    site = new Site(directory);
  }

  @Test
  void aMarkedSecretIsInNothingThatADestinationReceives() throws Exception {
    Random random = new Random(13);
    site.routes(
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
      site.send("r" + random.nextInt(STEPS.size()) + "/" + SECRET, payload);
    }
    assertThat(site.store.deadLetters())
        .hasSizeGreaterThan(40)
        .allSatisfy(letter -> assertThat(letter.reason()).doesNotContain(SECRET))
        .allSatisfy(letter -> assertThat(letter.payload()).asString(UTF_8).contains(SECRET));

    List<String> sent = everythingSent();
    assertThat(sent).noneMatch(row -> row.contains(SECRET));
    assertThat(sent).filteredOn(row -> row.contains("\"payload\"")).hasSizeGreaterThan(50);
    assertThat(sent).filteredOn(row -> row.contains("visible")).hasSizeGreaterThan(100);

    site.routes("");
    assertThat(everythingSent()).hasSameSizeAs(sent).noneMatch(row -> row.contains(SECRET));
  }

  @Test
  void theTableHasTheShapedRowAndNothingThatPickLeftOut() throws Exception {
    site.route("pick: d");
    site.send("in", json("{'d':{'t':1},'key':'s3cr3t'}{'key':'s3cr3t'}"));
    site.send("in", json("{'key':s3cr3t}"));

    assertThat(everythingSent())
        .noneMatch(row -> row.contains(SECRET))
        .anyMatch(row -> row.contains("\"payload\":\"{\\\"t\\\":1}\""))
        .anyMatch(row -> row.contains("the route picks 'd'"))
        .anyMatch(row -> row.contains("could not be decoded as json"));
  }

  @Test
  void aRecordThatWasQueuedAsRawIsNotSentPastANewDrop() throws Exception {
    site.route("format: raw");
    site.send("in", json("{'password':'s3cr3t'}"));
    site.route("drop: password");

    assertThatThrownBy(site::rows).hasMessageContaining("queued as raw");
    assertThat(everythingSent()).noneMatch(row -> row.contains(SECRET));
  }

  @Test
  void aRawRowLosesItsPayloadInEitherFormAndADroppedLevelOfItsSource() throws Exception {
    site.routes(
        "{match: '{device}/{key...}', table: %s, format: raw,".formatted(TABLE)
            + " drop: [payload, received_at, '{device}', '{key}']}");
    site.send("cam/s3/cr3t", new byte[] {-1});
    assertThat(site.rows()).containsExactly("{'source':'cam/{key}','device':'cam'}");
  }

  @Test
  void aLetterLeavesItsRouteOnlyForOneThatDropsAsMuch() throws Exception {
    site.route("drop: password");
    site.send("in/a", "t,password\n1,s3cr3t");
    site.routes("{match: '#', table: " + TABLE + ", format: raw}");
    assertThat(replay().firstReason()).contains("would no longer apply");
    assertThat(site.records()).isEmpty();

    site.routes("{match: '#', table: " + TABLE + ", format: csv, drop: [Password, pin]}");
    assertThat(replay().replayed()).isEqualTo(1);
    assertThat(site.rows()).containsExactly("{'t':1}");
  }

  @Test
  void jsonInAStringLosesItsDroppedFieldsAndOtherTextStaysAsItIs() throws Exception {
    site.route("drop: [password, users.pin]");
    site.send("in", json("{'a':'{\\'t\\':1,\\'Password\\':2}','b':['{ \\'pin\\': 3 }']}"));
    site.send("in", json("{'a':{'users':'[{\\'pin\\':4,\\'n\\':5}]'},'b':'a \\'password\\''}"));
    site.send("in", json("'{\\'t\\':6,\\'password\\':7}'"));
    assertThat(site.rows())
        .containsExactly(
            "{'a':'{\\'t\\':1}','b':['{ \\'pin\\': 3 }']}",
            "{'a':{'users':'[{\\'n\\':5}]'},'b':'a \\'password\\''}",
            "{'value':'{\\'t\\':6}'}");

    site.send("in", json("data {'password':'s3cr3t'}"));
    site.send("in", json("{'a':['{\\'password\\':\\'s3cr3t']}"));
    site.send("in", json("{'a':'{\\'b\\':\\'{\\\\\\'password\\\\\\':\\\\\\'s3cr3t\\\\\\'}\\'}'}"));
    assertThat(everythingSent())
        .noneMatch(row -> row.contains(SECRET))
        .filteredOn(row -> row.contains("has the dropped field 'password'"))
        .hasSize(3);
  }

  @Test
  void aRawPayloadKeepsAFieldThatIsNamedLikeADroppedColumn() throws Exception {
    site.route("format: raw, drop: [device, received_at]");
    site.send("in", json("{'device':1}"));
    assertThat(site.rows()).containsExactly("{'source':'in','payload':'{\\'device\\':1}'}");
  }

  @Test
  void aNewDropReachesTheRowsOfTheDeadLetterTableThatAreQueued() throws Exception {
    String route = "{match: 'in/{device}', table: " + TABLE + ", drop: [%s]}";
    for (String earlier : List.of("", "pin")) {
      site.routes(route.formatted(earlier));
      site.send("in/s3cr3t", json("{'password':'s3cr3t'}"));
      site.send("in/s3cr3t", json("{'password':s3cr3t}"));
      List<QueuedRecord> queued = letterRows(site.records().stream().map(this::rejection).toList());
      assertThat(forwarded(queued)).anyMatch(row -> row.contains("password"));

      site.routes(route.formatted("password, '{device}'"));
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
        QueueFixture.DESTINATION, TABLE, range, 0, List.of(rejected(record, reason)), Set.of());
  }

  private DeadLetterOperations.Replayed replay() throws Exception {
    return new DeadLetterOperations(
            site.store.queue(), new Rerouter(site.ingest, name -> null), site.shaper)
        .replay(letter -> true, DeadLetterOperations.ReplayCheck.ANY, done -> {});
  }

  /** Each record's row, and the dead-letter table's rows if every record is then rejected. */
  private List<String> everythingSent() throws Exception {
    RowMaker rows =
        new RowMaker(
            site.shaper,
            ClockHistory.open(MachineClock.system(), site.store.queue()),
            new GatewayIdentity("gw", site.store.queue()::id, Set.of(SystemColumn.values())),
            RowEncoding.COMPACT);
    List<String> sent = new ArrayList<>();
    List<Change> changes = new ArrayList<>();
    for (QueuedRecord record : site.records()) {
      String reason;
      try {
        sent.add(new String(rows.make(TABLE, record, null).json(), UTF_8));
        reason = "rejected";
      } catch (UnfitException e) {
        reason = e.reason();
      }
      changes.add(rejection(record, reason));
      DeadLetter olderThanTheDrop = rejected(record, "no column for '" + SECRET + "'");
      changes.add(
          new Change.ReplayDeadLetter(
              new FiledDeadLetter(1, QueueFixture.DESTINATION, olderThanTheDrop)));
    }
    sent.addAll(forwarded(letterRows(changes)));
    return sent;
  }

  /** The rows that tell of these changes, and of the messages that were kept as dead letters. */
  private List<QueuedRecord> letterRows(List<Change> told) {
    List<Change> changes = new ArrayList<>(told);
    site.store.deadLetters().forEach(letter -> changes.add(new Change.AddDeadLetter(letter)));
    DeadLetterTable table =
        new DeadLetterTable(
            new TableName("main.iot.dead"),
            QueueFixture.DESTINATION,
            site.store.queue().destinationKey(QueueFixture.DESTINATION),
            "gw",
            site.store.queue()::id,
            MachineClock.system()::now,
            site.shaper);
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
      sent.add(new String(site.shaper.shape(record).row().json(), UTF_8));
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
