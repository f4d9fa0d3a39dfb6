package io.headwater.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.database.LocalStatus;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.local.sql.Directories;
import io.headwater.local.sql.DuckDbSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A local destination in a test's directory, written and read as text. */
public final class LocalFixture implements AutoCloseable {
  public static final String TABLE = "main.iot.readings";

  public static final UUID ORIGIN = new UUID(1, 1);

  /**
   * For rows that a test does not number, so that none passes for one that it did. Random, since a
   * second process counts the same sequences.
   */
  private static final UUID OTHER_ORIGIN = UUID.randomUUID();

  private static final AtomicLong NEXT_SEQUENCE = new AtomicLong();

  private final Path directory;
  private final QueryLimits limits;
  private final SimulatedClock clock = new SimulatedClock();
  private LocalLimits bounds = LocalLimits.NONE;
  private LocalDestination destination;
  private volatile SequenceSet settled =
      SequenceSet.EMPTY.with(new SequenceRange(1, Long.MAX_VALUE - 1));

  public LocalFixture(Path directory, QueryLimits limits) {
    this.directory = directory;
    this.limits = limits;
    this.destination = create();
  }

  public LocalFixture(Path directory) {
    this(directory, QueryLimits.DEFAULTS);
  }

  /** A row whose text does not compress, and follows from its number. */
  public static String numbered(long number, int bytes) {
    byte[] noise = new byte[bytes / 2];
    new SplittableRandom(number).nextBytes(noise);
    return "{\"n\":" + number + ",\"text\":\"" + HexFormat.of().formatHex(noise) + "\"}";
  }

  /** Says what the queue has settled of each table. At first that is everything. */
  public void settle(SequenceSet sequences) {
    settled = sequences;
  }

  public SimulatedClock clock() {
    return clock;
  }

  public LocalStatus limit(@Nullable Duration retention, @Nullable Long maxBytes) {
    bounds = new LocalLimits(retention, maxBytes);
    destination.setLimits(bounds);
    return maintain();
  }

  public LocalStatus maintain() {
    return destination.maintain().join();
  }

  /** Stores the rows with these numbers, in batches of about 100 KB. */
  public void storeNumbered(String table, long first, long end, int bytes) {
    long step = Math.max(1, 100_000 / bytes);
    for (long from = first; from < end; from += step) {
      store(
          table,
          LongStream.range(from, Math.min(end, from + step))
              .mapToObj(number -> numbered(number, bytes))
              .toArray(String[]::new));
    }
  }

  /** The table's numbers in its order, once each row is found to have its own text. */
  public List<Long> numbers(String table, int bytes) {
    List<Long> numbers = new ArrayList<>();
    for (String line : query("SELECT n, text FROM " + table)) {
      long number = Long.parseLong(line.substring(0, line.indexOf(',')));
      assertThat("{\"n\":" + line.replace(",", ",\"text\":") + "}")
          .isEqualTo(numbered(number, bytes));
      numbers.add(number);
    }
    return numbers;
  }

  public void storeReceived(Receipt receipt, String json) {
    Row row = new Row(json.getBytes(UTF_8), Set.of(), receipt);
    assertThat(destination.open(new TableName(TABLE)).join().send(List.of(row)).join()).isEmpty();
  }

  /** The files as a kill at this moment would leave them. */
  public Path copyTo(Path target) throws IOException {
    maintain();
    Files.createDirectories(target);
    for (Path file : Directories.list(directory)) {
      if (Files.isRegularFile(file)) {
        Files.copy(file, target.resolve(file.getFileName()));
      }
    }
    return target;
  }

  private LocalDestination create() {
    return new LocalDestination(
        directory, bounds, new QueueView(0, () -> 0, this::progress), clock, limits);
  }

  private TableProgress progress(TableName table) {
    return new TableProgress(
        table, Long.MAX_VALUE, settled, new RecordCounts(0, 0, 0, 0, 0), Map.of(), Map.of());
  }

  public static List<Row> rows(String... json) {
    return Stream.of(json)
        .map(
            row ->
                row(
                    row,
                    NEXT_SEQUENCE.incrementAndGet(),
                    new RecordId(OTHER_ORIGIN, NEXT_SEQUENCE.get())))
        .toList();
  }

  public static Row row(String json, long sequence, RecordId id) {
    return new Row(json.getBytes(UTF_8), Set.of("at"), null, Map.of(), sequence, id);
  }

  /** Each row as its values' JSON, with commas between. */
  public static List<String> lines(SqlResult result) {
    return result.rows().stream()
        .map(row -> row.stream().map(SqlResult.Value::json).collect(Collectors.joining(",")))
        .toList();
  }

  public LocalDestination destination() {
    return destination;
  }

  public List<RejectedRow> send(String table, String... json) {
    return send(table, rows(json));
  }

  public List<RejectedRow> send(String table, List<Row> rows) {
    return destination.open(new TableName(table)).join().send(rows).join();
  }

  public void store(String table, String... json) {
    assertThat(send(table, json)).isEmpty();
  }

  public SqlResult result(String sql) {
    return destination.query(sql).join();
  }

  public List<String> query(String sql) {
    return lines(result(sql));
  }

  public String refusal(String sql) {
    Throwable failure = destination.query(sql).handle((result, thrown) -> thrown).join();
    assertThat(failure).as(sql).isInstanceOf(QueryException.class);
    assertThat(failure.getMessage()).hasLineCount(1);
    return failure.getMessage();
  }

  public void restart() {
    destination.close();
    destination = create();
  }

  @Override
  public void close() {
    destination.close();
  }

  /** A session of another DuckDB client, with none of the destination's settings. */
  public static DuckDbSession otherClient(String url) throws SQLException {
    return new DuckDbSession((DuckDBConnection) DriverManager.getConnection(url));
  }
}
