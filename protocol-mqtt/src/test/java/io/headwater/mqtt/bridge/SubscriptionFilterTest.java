package io.headwater.mqtt.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubscriptionFilterTest {
  @ParameterizedTest
  @CsvSource({
    "site/+/t site/a/+, site/+/+",
    "a/+ b/+ a/+/c, a/+ b/+ a/+/c",
    "+/b a/b/#, +/b/#",
    "+/x $SYS/#, +/x $SYS/#",
    "$share/g/a/+ $share/g/+/b, $share/g/+/+",
    "$share/g/a/+ +/b, $share/g/a/+ +/b"
  })
  void joinsOnlyWhatOverlaps(String filters, String joined) {
    assertThat(
            SubscriptionFilter.joinOverlapping(
                Stream.of(filters.split(" ")).map(SubscriptionFilter::new).toList()))
        .map(SubscriptionFilter::text)
        .containsExactly(joined.split(" "));
  }

  @Test
  void aWantedTopicMatchesExactlyOneJoinedFilter() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<SubscriptionFilter> wanted =
          Stream.generate(
                  () ->
                      new SubscriptionFilter(
                          path(random, "ab+") + (random.nextInt(4) == 0 ? "/#" : "")))
              .limit(4)
              .toList();
      List<SubscriptionFilter> joined = SubscriptionFilter.joinOverlapping(wanted);
      for (int attempt = 0; attempt < 20; attempt++) {
        String topic = path(random, "abc");
        if (wanted.stream().anyMatch(filter -> filter.matches(topic))) {
          assertThat(joined)
              .as("%s of %s", topic, wanted)
              .filteredOn(one -> one.matches(topic))
              .hasSize(1);
        }
      }
    }
  }

  private static String path(Random random, String letters) {
    List<String> levels = new ArrayList<>();
    for (int left = random.nextInt(3); left >= 0; left--) {
      levels.add(String.valueOf(letters.charAt(random.nextInt(letters.length()))));
    }
    return String.join("/", levels);
  }
}
