package io.headwater.core.egress;

import io.headwater.core.concurrent.Completions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * Keeps an access token for each key until the token is due for renewal, and then forgets it. One
 * request serves all who wait for the same key. Thread-safe; no call blocks.
 */
public final class TokenCache<K, V> {
  /** A token, and the {@link System#nanoTime} at which to renew it. */
  public record Token<V>(V value, long renewAtNanos) {
    public boolean isFresh() {
      return renewAtNanos - System.nanoTime() > 0;
    }

    @Override
    public String toString() {
      return "a token";
    }
  }

  private final Executor threads;
  private final Map<K, CompletableFuture<Token<V>>> tokens = new HashMap<>();

  public TokenCache(Executor threads) {
    this.threads = threads;
  }

  /** The key's token, fetched by {@code request} if needed. Throws if the executor is full. */
  public synchronized CompletableFuture<V> get(K key, Callable<Token<V>> request) {
    tokens.values().removeIf(TokenCache::isSpent);
    return tokens
        .computeIfAbsent(key, unused -> Completions.call(threads, request))
        .thenApply(Token::value);
  }

  /** Forgets the key's token if it is the one that a server refused, and not a newer one. */
  public synchronized void forget(K key, Predicate<V> wasRefused) {
    CompletableFuture<Token<V>> kept = tokens.get(key);
    if (kept != null && kept.isDone() && (isSpent(kept) || wasRefused.test(kept.join().value()))) {
      tokens.remove(key);
    }
  }

  private static boolean isSpent(CompletableFuture<? extends Token<?>> token) {
    return token.isDone() && (token.isCompletedExceptionally() || !token.join().isFresh());
  }
}
