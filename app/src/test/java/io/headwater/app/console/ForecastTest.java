package io.headwater.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.status.DiskForecast;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForecastTest {

  private final Forecast forecast = new Forecast();
  private final RateHistory history = new RateHistory();
  private double seconds;
  private long accepted;
  private long delivered;
  private boolean held;

  @Test
  void knowsNothingAtFirst() {
    pass(5, 100, 0);

    assertThat(catchUp().path("state").asText()).isEqualTo("not_known");
    assertThat(outlook().findValue("seconds")).isNull();
  }

  @Test
  void aBacklogThatDrainsAfterABurstHasAnEnd() {
    pass(360, 0, 0);
    pass(120, 2000, 100);
    assertThat(catchUp().path("state").asText()).isEqualTo("falling_behind");

    pass(10, 20, 100);
    assertThat(catchUp().path("seconds").asLong()).isEqualTo((120 * 1900 - 10 * 80) / 80);
  }

  @Test
  void aBacklogThatGrowsInStepsNeverCatchesUpThoughItFallsBetweenThem() {
    for (int i = 0; i < 10; i++) {
      pass(5, 2400, 100);
      pass(55, 0, 100);
    }
    assertThat(catchUp().path("state").asText()).isEqualTo("falling_behind");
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
        accepted,
        2500 * accepted,
        Map.of(
            "main",
            new CounterSnapshot.DestinationCounts(
                accepted, delivered, accepted - delivered, held)));
  }

  private JsonNode outlook() {
    return Json.MAPPER.valueToTree(
        forecast.outlook(sample(), DiskForecast.of(DiskForecast.State.IDLE)));
  }

  private JsonNode chart(double now, long span) {
    return Json.MAPPER.valueToTree(history.chart(now, span));
  }

  private JsonNode catchUp() {
    return outlook().at("/catch_up/0");
  }
}
