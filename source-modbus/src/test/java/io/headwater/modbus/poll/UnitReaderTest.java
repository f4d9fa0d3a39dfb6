package io.headwater.modbus.poll;

import static io.headwater.modbus.point.Area.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.modbus.link.ReadFailure;
import io.headwater.modbus.link.ReadFailure.Kind;
import io.headwater.modbus.point.Point;
import io.headwater.modbus.point.Span;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The search for bad addresses, over more maps and hours than a real server has time for. */
class UnitReaderTest {
  private final Set<Integer> bad = new HashSet<>();
  private final List<Span> reads = new ArrayList<>();
  private List<Integer> addresses;
  private UnitReader reader;
  private Kind failure = Kind.REFUSED;
  private int largestRead = 125;
  private long seconds;

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "SILENT"})
  void badAddressesComeToCostOnlyTheirOwnPointsAndRecover(Kind kind) {
    failure = kind;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      start(IntStream.range(0, 150).filter(at -> random.nextInt(20) > 0));
      random.ints(1 + seed % 4, 0, addresses.size()).forEach(i -> bad.add(addresses.get(i)));
      pollTimes(kind == Kind.REFUSED ? 2 : 150);
      for (int poll = 0; poll < 70; poll++) {
        assertThat(poll()).as("seed %d", seed).isEqualTo(bad);
      }

      bad.clear();
      pollTimes(70);
      assertThat(poll()).as("seed %d", seed).isEmpty();
      assertThat(reads.stream().filter(read -> addresses.contains(read.address() - 1)))
          .as("reads that could be merged, for seed %d", seed)
          .hasSizeLessThan(2);
    }
  }

  @Test
  void aBadAddressIsTriedEverMoreRarelyUpToOnceAMinute() {
    start(IntStream.range(0, 3));
    bad.add(1);
    List<Long> tried = new ArrayList<>();
    while (seconds < 200) {
      poll();
      if (reads.contains(new Span(HOLDING, 1, 1))) {
        tried.add(seconds);
      }
    }

    assertThat(tried).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 64L, 124L, 184L);
  }

  @Test
  void aUnitThatTakesOnlySmallReadsGetsThemAndIsTriedWithLargeOnesAfterAnHour() {
    start(IntStream.range(0, 100));
    largestRead = 32;

    assertThat(poll()).isEmpty();
    assertThat(poll()).isEmpty();
    assertThat(reads).extracting(Span::count).containsExactly(25, 25, 25, 25);
    largestRead = 125;
    seconds += 3600;
    poll();
    assertThat(reads).extracting(Span::count).containsExactly(100);
  }

  @Test
  void aMapThatIsNearlyAllWrongIsSearchedAPartEachPoll() {
    start(IntStream.range(0, 120));
    bad.addAll(addresses.subList(0, 119));

    poll();
    assertThat(reads).hasSizeLessThanOrEqualTo(2 * UnitReader.REFUSALS_PER_POLL);
    pollTimes(3);
    assertThat(poll()).isEqualTo(bad);
    seconds += 60;
    poll();
    assertThat(reads).hasSizeLessThanOrEqualTo(2 * UnitReader.REFUSALS_PER_POLL);
  }

  @Test
  void anUnsupportedAreaIsNotSearched() {
    start(IntStream.range(0, 100));
    failure = Kind.UNSUPPORTED;
    bad.addAll(addresses);

    assertThat(poll()).isEqualTo(bad);
    assertThat(reads).hasSize(1);
  }

  @Test
  void aSilentUnitCostsOneTimeoutAPollAndIsReadWholeAtOnceWhenItAnswers() {
    start(IntStream.range(0, 50).filter(at -> at % 10 != 9));
    failure = Kind.SILENT;
    bad.addAll(addresses);
    for (int poll = 0; poll < 10; poll++) {
      assertThat(poll()).isEqualTo(bad);
      assertThat(reads).hasSize(1);
    }

    bad.clear();
    assertThat(poll()).isEmpty();
    poll();
    assertThat(reads).hasSize(5);
  }

  @Test
  void aUnitThatFallsSilentDuringAPollCostsTwoTimeouts() {
    start(IntStream.range(0, 10).map(at -> 2 * at));
    failure = Kind.SILENT;
    bad.addAll(addresses.subList(1, 10));

    assertThat(poll()).isEqualTo(bad);
    assertThat(reads).hasSize(3);
  }

  private void start(IntStream configured) {
    addresses = configured.boxed().toList();
    List<Point> points = addresses.stream().map(at -> Point.plain(HOLDING, at)).toList();
    reader = new UnitReader(points, 125, this::answer, UnitReader.REFUSALS_PER_POLL);
  }

  private void pollTimes(int times) {
    IntStream.range(0, times).forEach(poll -> poll());
  }

  /** Polls a second later, checks each value, and returns the addresses that have none. */
  private Set<Integer> poll() {
    reads.clear();
    Set<Integer> lacking = new HashSet<>(addresses);
    try {
      for (Poll.Reading reading : reader.poll(TimeUnit.SECONDS.toNanos(++seconds)).readings()) {
        int address = reading.point().span().address();
        if (reading.value().toString().equals(Integer.toString(address))) {
          lacking.remove(address);
        } else {
          assertThat(reading.value().isNull() && reading.problem() != null).isTrue();
        }
      }
      return lacking;
    } catch (ReadFailure whole) {
      return lacking;
    }
  }

  /** Each register holds its own address. */
  private byte[] answer(Span span) throws ReadFailure {
    reads.add(span);
    int first = addresses.indexOf(span.address());
    assertThat(addresses.get(first + span.count() - 1)).as("no hole").isEqualTo(span.end() - 1);
    ByteBuffer data = ByteBuffer.allocate(span.bytes());
    for (int at = span.address(); at < span.end(); at++) {
      if (bad.contains(at) || span.count() > largestRead) {
        throw new ReadFailure(failure, "no", "");
      }
      data.putShort((short) at);
    }
    return data.array();
  }
}
