package io.headwater.app.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.model.Refusal;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Errors that something catches must still reach the handler for a thread that dies. */
class CaughtErrorsTest {
  private final Error error = new NoClassDefFoundError("a class that failed to load");
  private final List<Throwable> reported = new CopyOnWriteArrayList<>();
  private final Thread.UncaughtExceptionHandler before =
      Thread.getDefaultUncaughtExceptionHandler();

  @BeforeEach
  void listen() {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> reported.add(cause));
  }

  @AfterEach
  void restore() {
    Thread.setDefaultUncaughtExceptionHandler(before);
  }

  @Test
  void anErrorOnAnEventLoopReachesTheHandler() {
    Vertx vertx = Vertx.vertx();
    try {
      vertx.runOnContext(unused -> fail());
      ((ContextInternal) vertx.getOrCreateContext()).nettyEventLoop().execute(this::fail);
      await().dontCatchUncaughtExceptions().until(() -> reported.equals(List.of(error, error)));
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void anErrorInAFutureReachesTheHandlerUnlessInputCouldHaveCausedIt() {
    for (Throwable cause : List.of(error, new StackOverflowError(), new IllegalStateException())) {
      assertThat(Refusal.from(new CompletionException(cause)).kind().isRetriable()).isTrue();
      assertThat(DeliveryFailure.from(cause).problem()).isEqualTo(DeliveryFailure.Problem.OTHER);
    }
    assertThat(reported).containsExactly(error, error);
  }

  private void fail() {
    throw error;
  }
}
