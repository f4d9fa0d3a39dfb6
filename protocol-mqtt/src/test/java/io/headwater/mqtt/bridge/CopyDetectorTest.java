package io.headwater.mqtt.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Message;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyDetectorTest {
  private static final List<SubscriptionFilter> FILTERS =
      List.of(new SubscriptionFilter("a/+"), new SubscriptionFilter("+/b"));

  private final CopyDetector copies = new CopyDetector(FILTERS);

  /** Each word is a payload and its filter's index. Filter 2 has left the config. */
  @ParameterizedTest
  @CsvSource({
    "x0 x1 y1 y0, x0 y1",
    "x0 x1 x0 x1, x0 x0",
    "x0 y0 x1 y1, x0 y0",
    "x1 x1 y1, x1 x1 y1",
    "x2 x0, x2 x0"
  })
  void skipsOnlyWhatHasAlreadyComeByAnotherFilter(String sent, String stored) {
    assertThat(Stream.of(sent.split(" ")).filter(word -> !copies.isCopy(delivery(word))))
        .containsExactly(stored.split(" "));
  }

  private ReceivedPublish delivery(String word) {
    int index = word.charAt(1) - '0';
    int id = index < FILTERS.size() ? copies.idOf(FILTERS.get(index)) : 7;
    byte[] payload = word.substring(0, 1).getBytes(UTF_8);
    return new ReceivedPublish(2, 1, id, new Message("a/b", null, List.of(), payload), null);
  }
}
