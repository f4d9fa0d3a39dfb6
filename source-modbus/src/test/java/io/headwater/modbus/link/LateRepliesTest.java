package io.headwater.modbus.link;

import static io.headwater.modbus.point.Area.COIL;
import static io.headwater.modbus.point.Area.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.modbus.point.Span;
import org.junit.jupiter.api.Test;

class LateRepliesTest {
  private final LateReplies late = new LateReplies();

  @Test
  void aRequestIsGivenUpAtLastSoThatAUnitWhichIgnoresProbesIsReadAgain() {
    Span read = new Span(HOLDING, 7, 1);
    late.sent(read, /* isProbe= */ false, 0);
    long last = LateReplies.LONGEST.toNanos();
    Span probe = late.probeBefore(read, last);
    assertThat(probe).isEqualTo(new Span(HOLDING, 7, 0));
    late.sent(probe, /* isProbe= */ true, last);

    assertThat(late.probeBefore(read, last + 1)).isNull();
  }

  @Test
  void readsOfUpToEightBitsHaveOneShape() {
    late.sent(new Span(COIL, 0, 8), /* isProbe= */ false, 0);

    assertThat(late.probeBefore(new Span(COIL, 20, 3), 0)).isEqualTo(new Span(COIL, 20, 0));
    assertThat(late.probeBefore(new Span(COIL, 20, 9), 0)).isEqualTo(new Span(COIL, 20, 1));
    assertThat(late.probeBefore(new Span(HOLDING, 0, 1), 0)).isNull();
  }

  @Test
  void aReplySettlesOnlyTheOldestOfTwoRequestsThatItFits() {
    Span probe = new Span(HOLDING, 0, 1);
    late.sent(probe, /* isProbe= */ true, 0);
    late.sent(probe, /* isProbe= */ true, 0);

    assertThat(late.settleData(probe, 2)).isTrue();
    assertThat(late.probeBefore(new Span(HOLDING, 9, 1), 0)).isNotNull();
    assertThat(late.settleData(probe, 2)).isTrue();
    assertThat(late.probeBefore(new Span(HOLDING, 9, 1), 0)).isNull();
  }
}
