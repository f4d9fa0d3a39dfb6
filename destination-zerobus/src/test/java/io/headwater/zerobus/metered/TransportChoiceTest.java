package io.headwater.zerobus.metered;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.metered.TransportChoice.Symptom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransportChoiceTest {
  private static final long MINUTE = Duration.ofMinutes(1).toNanos();
  private static final TableSchema SCHEMA = schema("a");

  private long nowNanos;
  private final TransportChoice way =
      new TransportChoice(new TableName("main.iot.t"), Duration.ofMinutes(1), () -> nowNanos);

  @Test
  void staysLongerEachTimeUntilArrowLasts() {
    List<Integer> stays = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      way.leaveArrow(SCHEMA, "refused", 0);
      way.leaveArrow(SCHEMA, "another lane met the same", 0);
      stays.add(minutesUntilArrow());
      way.arrowConfirmed(SCHEMA, 100);
    }
    assertThat(stays).containsExactly(5, 10, 20, 40, 80, 160, 320, 320);
    nowNanos += 4 * 320 * MINUTE;
    way.arrowConfirmed(SCHEMA, 100);
    way.leaveArrow(SCHEMA, "refused", 0);
    assertThat(minutesUntilArrow()).isEqualTo(5);
  }

  @Test
  void aBacklogEndsAStayOnceItIsPastTheOddBatch() {
    way.leaveArrow(SCHEMA, "an odd row", Sizes.MB);
    way.jsonSent(Sizes.MB + 255 * Sizes.KB);
    assertThat(way.isArrowDue(SCHEMA)).isFalse();
    way.jsonSent(Sizes.KB);
    assertThat(way.isArrowDue(SCHEMA)).isTrue();
    assertThat(shown().name()).as("until Arrow has carried rows").isEqualTo("json");
    way.arrowConfirmed(SCHEMA, 100);
    assertThat(shown().name()).isEqualTo("arrow");
  }

  @Test
  void theSearchForABadRowProlongsAStay() {
    way.leaveArrow(SCHEMA, "refused", 0);
    nowNanos += 4 * MINUTE;
    way.jsonRowRejected();
    way.arrowConfirmed(SCHEMA, 100);
    assertThat(shown()).isEqualTo(new TableTransport("json", "refused", false));
    assertThat(minutesUntilArrow()).isEqualTo(5);
  }

  @Test
  void onlyANewSchemaEndsTheStayOfATableThatArrowCannotCarry() {
    way.leaveArrowForGood(SCHEMA, "a decimal");
    nowNanos += Duration.ofDays(400).toNanos();
    way.jsonSent(Long.MAX_VALUE / 2);
    assertThat(way.isArrowDue(SCHEMA)).isFalse();
    assertThat(way.isArrowDue(schema("b"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"SERVER_FAULT, 2", "NOT_OPENED, 5", "NO_ACK, 60"})
  void failuresMustLastWithNoSignOfAnOutage(Symptom symptom, int minutes) {
    way.arrowFailed(SCHEMA, "silent", symptom);
    way.forgetFailures();
    nowNanos += MINUTE;
    assertThat(minutesUntilProbe(symptom)).isEqualTo(minutes);
    way.jsonFailed();
    assertThat(minutesUntilProbe(symptom)).isEqualTo(minutes);
    way.probeOpened();
    way.arrowConfirmed(SCHEMA, 100);
    assertThat(minutesUntilProbe(symptom)).isEqualTo(minutes);
  }

  @Test
  void jsonIsTriedOnlyIfArrowStillFailsAfterAProbe() {
    minutesUntilProbe(Symptom.NOT_OPENED);
    way.probeOpened();
    assertThat(way.isArrowDue(SCHEMA)).isTrue();
    assertThat(way.arrowFailed(SCHEMA, "denied", Symptom.NOT_OPENED)).isTrue();
    assertThat(way.isArrowDue(SCHEMA)).isFalse();
    assertThat(way.current()).as("a trial is no switch yet").isNull();
    way.jsonConfirmed();
    assertThat(shown().reason()).endsWith("denied");

    minutesUntilArrow();
    way.arrowFailed(SCHEMA, "denied", Symptom.NOT_OPENED);
    assertThat(way.isArrowDue(SCHEMA)).as("once is enough the next time").isFalse();
    way.jsonFailed();
    assertThat(way.isArrowDue(SCHEMA)).isTrue();
  }

  private int minutesUntilProbe(Symptom symptom) {
    for (int minutes = 0; ; minutes++) {
      assertThat(way.arrowFailed(SCHEMA, "silent", symptom)).isFalse();
      if (way.isProbeDue()) {
        return minutes;
      }
      nowNanos += MINUTE;
    }
  }

  private int minutesUntilArrow() {
    int minutes = 0;
    for (; !way.isArrowDue(SCHEMA); minutes++) {
      nowNanos += MINUTE;
    }
    return minutes;
  }

  private TableTransport shown() {
    return Objects.requireNonNull(way.current());
  }

  private static TableSchema schema(String column) {
    return TableSchema.fixed(List.of(new Column(column, ColumnType.Scalar.BIGINT, true)), null);
  }
}
