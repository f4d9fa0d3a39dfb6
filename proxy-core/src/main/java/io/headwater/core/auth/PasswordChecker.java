package io.headwater.core.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.headwater.core.concurrent.DaemonThreads;
import io.headwater.core.model.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/**
 * Checks secrets. A slow hash is computed on one thread, and only until the client's password has
 * been seen once; so a site that reconnects all at once, or a guesser, costs little. Thread-safe.
 */
final class PasswordChecker {
  private static final int MAX_WAITING = 16_384;

  /** A limit for each client, so that guesses at one password cannot starve other clients. */
  private static final int MAX_WAITING_EACH = 2;

  private final HashFunction quickHash = Hashing.hmacSha256(Hashes.random());
  private final ExecutorService thread = DaemonThreads.pool("passwords", 1, MAX_WAITING);

  /** Whether the secret is right. Fails with a retriable {@link Refusal} if too many wait. */
  CompletableFuture<Boolean> check(ListedCredential listed, String secret) {
    SecretHash hash = listed.hash;
    if (!hash.isSlow()) {
      return CompletableFuture.completedFuture(hash.matches(secret));
    }
    byte[] quick = quickHash.hashString(secret, UTF_8).asBytes();
    byte[] verified = listed.verifiedHash;
    if (verified != null) {
      return CompletableFuture.completedFuture(Hashes.areEqual(verified, quick));
    }
    String attempt = Hashes.encode(quick);
    synchronized (listed.checks) {
      listed.checks.values().removeIf(CompletableFuture::isDone);
      if (!listed.checks.containsKey(attempt) && listed.checks.size() >= MAX_WAITING_EACH) {
        return busy();
      }
      try {
        return listed.checks.computeIfAbsent(
            attempt,
            unused -> CompletableFuture.supplyAsync(() -> verify(listed, secret, quick), thread));
      } catch (RejectedExecutionException full) {
        return busy();
      }
    }
  }

  private static boolean verify(ListedCredential listed, String secret, byte[] quick) {
    boolean right = listed.hash.matches(secret);
    if (right) {
      listed.verifiedHash = quick;
    }
    return right;
  }

  private static CompletableFuture<Boolean> busy() {
    return CompletableFuture.failedFuture(
        new Refusal(Refusal.Kind.UNAVAILABLE, "too many sign-ins are waiting; try again"));
  }
}
