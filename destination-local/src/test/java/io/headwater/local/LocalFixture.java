package io.headwater.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.model.TableName;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A local destination in a test's directory, written and read as text. */
final class LocalFixture implements AutoCloseable {
  static final String TABLE = "main.iot.readings";

  private final Path directory;
  private final QueryLimits limits;
  private LocalDestination destination;

  LocalFixture(Path directory, QueryLimits limits) {
    this.directory = directory;
    this.limits = limits;
    this.destination = new LocalDestination(directory, limits);
  }

  static List<Row> rows(String... json) {
    return Stream.of(json).map(row -> new Row(row.getBytes(UTF_8), Set.of("at"))).toList();
  }

  /** Each row as its values' JSON, with commas between. */
  static List<String> lines(SqlResult result) {
    return result.rows().stream()
        .map(row -> row.stream().map(SqlResult.Value::json).collect(Collectors.joining(",")))
        .toList();
  }

  LocalDestination destination() {
    return destination;
  }

  List<RejectedRow> send(String table, String... json) {
    return destination.open(new TableName(table)).join().send(rows(json)).join();
  }

  void store(String table, String... json) {
    assertThat(send(table, json)).isEmpty();
  }

  SqlResult result(String sql) {
    return destination.query(sql).join();
  }

  List<String> query(String sql) {
    return lines(result(sql));
  }

  String refusal(String sql) {
    Throwable failure = destination.query(sql).handle((result, thrown) -> thrown).join();
    assertThat(failure).as(sql).isInstanceOf(QueryException.class);
    assertThat(failure.getMessage()).hasLineCount(1);
    return failure.getMessage();
  }

  void restart() {
    destination.close();
    destination = new LocalDestination(directory, limits);
  }

  @Override
  public void close() {
    destination.close();
  }
}
