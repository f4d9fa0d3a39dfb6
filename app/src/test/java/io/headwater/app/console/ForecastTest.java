package io.headwater.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.text.Sizes;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForecastTest {
  private static final long MB = Sizes.MB;

  private final Forecast forecast = new Forecast();
  private final RateHistory history = new RateHistory();
  private double seconds;
  private long accepted;
  private long delivered;
  private boolean held;

  /** With 1,000 bytes for each record, this leaves 1,400 MB before senders are pushed back. */
  private CounterSnapshot.Disk disk = new CounterSnapshot.Disk(100 * MB, 1500 * MB, 0);

  @Test
  void knowsNothingAtFirst() {
    pass(5, 100, 0);

    assertThat(disk().path("state").asText()).isEqualTo("not_known");
    assertThat(catchUp().path("state").asText()).isEqualTo("not_known");
    assertThat(outlook().findValue("seconds")).isNull();
  }

  @Test
  void countsNoCompressionUntilItIsMeasured() {
    pass(60, 100, 100);

    assertThat(disk().path("state").asText()).isEqualTo("uncompressed");
    assertThat(disk().path("seconds").asLong()).isEqualTo(1400 * MB / 100_000);
  }

  @Test
  void measuresCompressionOnAGrowingBacklogAndRemembersIt() {
    pass(30, 100, 0);
    disk = new CounterSnapshot.Disk(100 * MB, 1500 * MB, 400 * MB);
    pass(30, 100, 0);
    disk = new CounterSnapshot.Disk(100 * MB, 1500 * MB, MB);
    pass(3600, 100, 0);

    assertThat(disk().path("compression").asDouble()).isEqualTo(4);
    assertThat(disk().path("seconds").asLong()).isEqualTo(4 * 1400 * MB / 100_000);

    disk = new CounterSnapshot.Disk(100 * MB, 1500 * MB, 100 * MB);
    pass(5, 100, 0);
    assertThat(disk().path("compression").asDouble()).isEqualTo(1);
  }

  @Test
  void followsTheRecentRateAndSaysWhenThereIsNone() {
    pass(3600, 500, 500);
    pass(900, 10, 10);
    assertThat(disk().path("bytes_per_second").asDouble()).isEqualTo(10_000);

    pass(900, 0, 0);
    assertThat(disk().path("state").asText()).isEqualTo("idle");

    disk = new CounterSnapshot.Disk(1550 * MB, 50 * MB, 0);
    assertThat(disk().path("state").asText()).isEqualTo("full");
  }

  @Test
  void doesNotTakeTheRateOfArrivalForTheSpeedOfTheLink() {
    pass(600, 100, 100);
    assertThat(catchUp().path("state").asText()).isEqualTo("up_to_date");

    held = true;
    pass(600, 100, 0);
    assertThat(catchUp().path("state").asText()).isEqualTo("not_known");
  }

  @Test
  void dividesTheBacklogByWhatTheLinkGainsOnArrivals() {
    held = true;
    pass(600, 100, 0);
    held = false;
    pass(50, 100, 500);
    assertThat(catchUp().path("seconds").asLong()).isEqualTo((60_000 - 20_000) / 400);

    pass(100, 100, 500);
    pass(600, 100, 100);
    assertThat(catchUp().path("seconds_per_hour_down").asLong()).isEqualTo(3600 * 100 / 400);

    held = true;
    pass(200, 100, 0);
    assertThat(catchUp().path("seconds").asLong()).isEqualTo(20_000 / 400);
    assertThat(catchUp().path("held").asBoolean()).isTrue();
  }

  @Test
  void aBacklogThatWentBetweenTwoSamplesGivesABoundOnly() {
    held = true;
    pass(45, 100, 0);
    held = false;
    pass(5, 100, 1000);
    held = true;
    pass(90, 100, 0);

    assertThat(catchUp().path("may_be_faster").asBoolean()).isTrue();
    assertThat(catchUp().path("seconds").asLong()).isEqualTo(9000 / 900);

    pass(900, 2000, 0);
    assertThat(catchUp().path("state").asText()).isEqualTo("not_known");
  }

  @Test
  void aSlowLinkThatAcknowledgesInBurstsNeverCatchesUp() {
    for (int i = 0; i < 30; i++) {
      pass(15, 100, 0);
      pass(5, 100, 200);
    }

    assertThat(catchUp().path("state").asText()).isEqualTo("falling_behind");
    assertThat(catchUp().path("speed").asDouble()).isEqualTo(50);
  }

  @Test
  void theHistoryKeepsSixHoursAndAnswersWithFewPoints() {
    assertThat(chart(0, 600).path("points")).isEmpty();
    pass(10 * 3600, 100, 40);

    JsonNode points = chart(seconds, Integer.MAX_VALUE).path("points");

    assertThat(points).hasSize(120);
    assertThat(points.get(0).path("age").asInt()).isEqualTo(6 * 3600 - 180);
    assertThat(points.get(119).toString())
        .isEqualTo(
            "{\"age\":0,\"records_in\":100.0,\"records_out\":40.0,\"bytes_in\":90000.0,"
                + "\"bytes_out\":38000.0,\"queued\":2160000,\"ack_millis\":2.5}");
  }

  private void pass(int duration, long arriving, long leaving) {
    if (seconds == 0) {
      forecast.add(sample());
    }
    for (int passed = 0; passed < duration; passed += RateHistory.PERIOD_SECONDS) {
      seconds += RateHistory.PERIOD_SECONDS;
      accepted += arriving * RateHistory.PERIOD_SECONDS;
      delivered += leaving * RateHistory.PERIOD_SECONDS;
      forecast.add(sample());
      history.add(sample());
    }
  }

  private CounterSnapshot sample() {
    return new CounterSnapshot(
        seconds,
        accepted,
        900 * accepted,
        950 * delivered,
        1000 * accepted,
        accepted,
        2500 * accepted,
        disk,
        Map.of(
            "main",
            new CounterSnapshot.DestinationCounts(
                accepted, delivered, accepted - delivered, held)));
  }

  private JsonNode outlook() {
    return Json.MAPPER.valueToTree(forecast.outlook(sample()));
  }

  private JsonNode chart(double now, long span) {
    return Json.MAPPER.valueToTree(history.chart(now, span));
  }

  private JsonNode disk() {
    return outlook().path("disk");
  }

  private JsonNode catchUp() {
    return outlook().at("/catch_up/0");
  }
}
