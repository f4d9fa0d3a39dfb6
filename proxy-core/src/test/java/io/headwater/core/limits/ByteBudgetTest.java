package io.headwater.core.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {
  private final ByteBudget budget = new ByteBudget(100, 30);
  private final List<String> resumed = new ArrayList<>();
  private final ByteBudget.Account first = budget.open(() -> resumed.add("first"));
  private final ByteBudget.Account second = budget.open(() -> resumed.add("second"));

  @Test
  void aStalledDiskStopsEveryConnectionUntilItsCommitEnds() {
    budget.beginCommit(100);
    assertThat(first.hold(0)).isFalse();
    assertThat(second.hold(10)).isFalse();
    assertThat(resumed).isEmpty();

    budget.endCommit(100);
    assertThat(resumed).containsExactly("first", "second");
  }

  @Test
  void halfReceivedMessagesFinishOneAtATime() {
    assertThat(first.hold(150)).isTrue();
    assertThat(second.hold(150)).isFalse();
    assertThat(first.hold(300)).isTrue();

    assertThat(first.hold(1)).isFalse();
    assertThat(resumed).containsExactly("second");
    assertThat(second.hold(300)).isTrue();
  }

  @Test
  void aClosedConnectionGivesBackItsBytes() {
    first.hold(150);
    second.hold(5);
    first.close();
    assertThat(budget.usedBytes()).isEqualTo(5);
    assertThat(resumed).containsExactly("second");
  }

  @Test
  void isSpentAtItsLimitAndNearlySpentPastThreeQuarters() {
    first.hold(75);
    assertThat(budget.isNearlySpent()).isFalse();
    first.hold(76);
    assertThat(budget.isNearlySpent()).isTrue();
    first.hold(99);
    assertThat(budget.isSpent()).isFalse();
    first.hold(100);
    assertThat(budget.isSpent()).isTrue();
  }

  @Test
  void measuresAnOverdraftInWholeRequests() {
    first.hold(130);
    assertThat(budget.isOverdrawnBy(1)).isFalse();
    first.hold(131);
    assertThat(budget.isOverdrawnBy(1)).isTrue();
    assertThat(budget.isOverdrawnBy(2)).isFalse();
  }

  @Test
  void countsAnUnpackedRequestTwiceInPlaceOfItsPackedBytes() {
    first.hold(130);
    assertThat(budget.hasRoomToUnpack(10, 20)).isTrue();
    assertThat(budget.hasRoomToUnpack(10, 21)).isFalse();
  }
}
