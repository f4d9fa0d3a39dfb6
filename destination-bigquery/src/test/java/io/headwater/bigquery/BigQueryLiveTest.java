package io.headwater.bigquery;

import static io.headwater.bigquery.standin.BigQueryCalls.failure;
import static io.headwater.bigquery.standin.BigQueryCalls.result;
import static io.headwater.bigquery.standin.BigQueryCalls.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.bigquery.standin.BigQueryCalls;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.TableName;
import io.headwater.core.uplink.UplinkMeter;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Checks against BigQuery itself what the stand-in assumes. See docs/internals/testing.md. */
@EnabledIfEnvironmentVariable(named = "BIGQUERY_TEST_TABLE", matches = ".+")
@EnabledIfEnvironmentVariable(named = "BIGQUERY_TEST_CREDENTIALS", matches = "(?s).+")
class BigQueryLiveTest {
  private final TableName table = new TableName(System.getenv("BIGQUERY_TEST_TABLE"));
  private final BigQueryDestination destination =
      new BigQueryDestination(
          new BigQuerySettings(
              BigQuerySettings.GOOGLE,
              ServiceAccountKey.parse(System.getenv("BIGQUERY_TEST_CREDENTIALS")),
              null),
          BigQueryCalls.LINK.context(System.getenv(), UplinkMeter.NONE));

  @AfterEach
  void close() {
    destination.close();
  }

  @Test
  void storesGoodRowsAndNamesABadOne() {
    TableStream stream = result(destination.open(table));
    List<Row> rows =
        rows(
            "{\"id\":1,\"amount\":\"1.25\"}",
            "{\"id\":2,\"code\":\"too long\"}",
            "{\"id\":3,\"code\":null}");
    assertThat(result(stream.send(rows))).extracting(RejectedRow::index).containsExactly(1);
    assertThat(result(stream.send(rows("{\"id\":4}")))).isEmpty();
  }

  @Test
  void namesAMissingTable() {
    DeliveryFailure failure = failure(destination.open(new TableName(table + "_missing")));
    assertThat(failure.problem()).as(failure.detail()).isEqualTo(Problem.TABLE);
  }
}
