package io.headwater.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.egress.TokenCache.Token;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TokenCacheTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final TokenCache<String, String> cache = new TokenCache<>(Runnable::run);

  @Test
  void oneRequestServesAllWhoWaitForAKey() {
    Queue<Runnable> requests = new ArrayDeque<>();
    TokenCache<String, String> slow = new TokenCache<>(requests::add);
    CompletableFuture<String> first = slow.get("a", () -> token("one", HOUR));
    slow.forget("a", any -> true);
    CompletableFuture<String> second = slow.get("a", () -> token("two", HOUR));

    assertThat(requests).hasSize(1);
    requests.remove().run();
    assertThat(first).isCompletedWithValue("one");
    assertThat(second).isCompletedWithValue("one");
  }

  @Test
  void keepsNeitherAFailureNorATokenThatIsDue() {
    assertThat(
            cache.get(
                "a",
                () -> {
                  throw new IOException("no link");
                }))
        .isCompletedExceptionally();
    assertThat(cache.get("a", () -> token("due", Duration.ZERO))).isCompletedWithValue("due");
    assertThat(cache.get("a", () -> token("new", HOUR))).isCompletedWithValue("new");
  }

  @Test
  void forgetsOnlyTheTokenThatWasRefused() {
    assertThat(cache.get("a", () -> token("one", HOUR))).isCompletedWithValue("one");
    cache.forget("a", "older"::equals);
    assertThat(cache.get("a", () -> token("two", HOUR))).isCompletedWithValue("one");
    cache.forget("a", "one"::equals);
    assertThat(cache.get("a", () -> token("two", HOUR))).isCompletedWithValue("two");
  }

  @Test
  void aTokenDoesNotShowItsValue() {
    assertThat(token("hunter2", HOUR).toString()).doesNotContain("hunter2");
  }

  private static Token<String> token(String value, Duration life) {
    return new Token<>(value, System.nanoTime() + life.toNanos());
  }
}
