package io.headwater.bigquery.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.testing.TestLink;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Calls on a destination, as the forwarder makes them. */
public final class BigQueryCalls {
  public static final Duration TIMEOUT = Duration.ofSeconds(60);
  public static final TestLink LINK = new TestLink(TIMEOUT, TIMEOUT, false);

  private BigQueryCalls() {}

  public static List<Row> rows(String... json) {
    return Stream.of(json).map(row -> new Row(row.getBytes(UTF_8), Set.of())).toList();
  }

  public static <T> T result(CompletableFuture<T> future) {
    return future.orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
  }

  public static DeliveryFailure failure(CompletableFuture<?> future) {
    Throwable failure = result(future.handle((value, thrown) -> thrown));
    assertThat(failure).isNotNull();
    return DeliveryFailure.from(failure);
  }
}
