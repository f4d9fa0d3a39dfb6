package io.headwater.zerobus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A stand-in with one table, and the destinations that a test points at it. */
public final class ZerobusFixture implements AutoCloseable {
  public static final TableName TABLE = new TableName("main.iot.readings");
  public static final Duration TIMEOUT = Duration.ofSeconds(30);

  public final ZerobusStandIn standIn =
      ZerobusStandIn.start().table(TABLE.name(), "id BIGINT NOT NULL, name STRING");
  public final SdkDestination destination = standIn.destination();

  public TableStream open() {
    return result(destination.open(TABLE));
  }

  public DeliveryFailure openFailure() {
    return failure(destination.open(TABLE));
  }

  public static DeliveryFailure openFailure(WorkspaceSettings settings) {
    try (SdkDestination other = ZerobusStandIn.destination(settings, Duration.ofSeconds(60))) {
      return failure(other.open(TABLE));
    }
  }

  public List<String> stored() {
    return standIn.rows(TABLE.name()).stream().map(ZerobusStandIn.StoredRow::json).toList();
  }

  public void awaitBatches(long count) {
    eventually(() -> standIn.counts().batchesReceived() == count);
  }

  public static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(TIMEOUT).until(condition);
  }

  public static String json(int id) {
    return "{\"id\":" + id + "}";
  }

  public static List<Row> batch(int id) {
    return rows(json(id));
  }

  public static List<Row> rows(String... json) {
    return Stream.of(json).map(row -> new Row(row.getBytes(UTF_8), Set.of())).toList();
  }

  public static <T> T result(CompletableFuture<T> future) {
    return future.copy().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
  }

  public static DeliveryFailure failure(CompletableFuture<?> future) {
    Throwable failure = result(future.handle((value, thrown) -> thrown));
    assertThat(failure).isInstanceOf(DeliveryFailure.class);
    return (DeliveryFailure) failure;
  }

  public static long streamThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("zerobus-stream-" + TABLE + "-"))
        .count();
  }

  @Override
  public void close() {
    destination.close();
    standIn.close();
  }
}
