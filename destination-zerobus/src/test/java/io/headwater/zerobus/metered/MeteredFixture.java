package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.TABLE;
import static io.headwater.zerobus.ZerobusFixture.result;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.TestLink;
import io.headwater.zerobus.ZerobusFixture;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A metered destination, opened as the forwarder opens it, and the bytes that it reports. */
public final class MeteredFixture implements AutoCloseable {
  static final String COLUMNS = "id BIGINT NOT NULL, name STRING";

  public final MeteredDestination destination;
  final AtomicLong bytes = new AtomicLong();
  private final Map<TableName, TableSchema> schemas = new HashMap<>();

  MeteredFixture(WorkspaceSettings settings) {
    this(settings, Map.of(), Duration.ofMinutes(1));
  }

  public MeteredFixture(
      WorkspaceSettings settings, Map<String, String> environment, Duration ackTimeout) {
    destination =
        new MeteredDestination(
            settings,
            new TestLink(ZerobusFixture.TIMEOUT, ackTimeout, true)
                .context(environment, bytes::addAndGet));
  }

  TableSchema schema(TableName table) {
    return schemas.computeIfAbsent(table, name -> result(destination.schema(name)).schema());
  }

  CompletableFuture<TableStream> opening() {
    return destination.open(TABLE, schema(TABLE));
  }

  TableStream open() {
    return result(opening());
  }

  public TableStream open(TableName table) {
    return result(destination.open(table, schema(table)));
  }

  TableTransport way() {
    return destination.transport(TABLE);
  }

  /** Rows whose ids, like their sequences, run from the first to the last. */
  static List<Row> rows(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(
            id ->
                new Row(
                    ZerobusFixture.json(id).getBytes(UTF_8), Set.of(), null, Map.of(), id, null))
        .toList();
  }

  @Override
  public void close() {
    destination.close();
  }
}
