package io.headwater.zerobus.sdk;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import io.headwater.zerobus.workspace.ZerobusFailures;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out why the workspace gave no token. The SDK's text is the same for a refused certificate
 * as for a pulled cable, so this makes a handshake of its own, and sends nothing over it. One probe
 * runs at a time, and opens that fail meanwhile share its answer.
 */
final class TlsProbe {
  private static final int TIMEOUT_MILLIS = 5000;

  private final URI workspaceUrl;
  private final Egress egress;
  private final ZerobusFailures failures;
  private @Nullable CompletableFuture<DeliveryFailure> latest;
  private @Nullable Thread prober;

  TlsProbe(Egress egress, ZerobusFailures failures) {
    this.egress = egress;
    this.failures = failures;
    this.workspaceUrl = failures.settings().workspaceUrl();
  }

  /** The failure with its cause, or as it was if the probe learns nothing in time. */
  synchronized CompletableFuture<DeliveryFailure> explain(DeliveryFailure unreachable) {
    if (!"https".equals(workspaceUrl.getScheme())) {
      return CompletableFuture.completedFuture(unreachable);
    }
    // A look-up in DNS has no timeout, so the thread can outlast its answer.
    if (latest == null || prober == null || !prober.isAlive()) {
      CompletableFuture<DeliveryFailure> answer = new CompletableFuture<>();
      latest = answer.completeOnTimeout(unreachable, TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
      prober = new Thread(() -> answer.complete(probe(unreachable)), "zerobus-tls-probe");
      prober.setDaemon(true);
      prober.start();
    }
    return latest;
  }

  private DeliveryFailure probe(DeliveryFailure unreachable) {
    try {
      egress.handshake(workspaceUrl, Duration.ofMillis(TIMEOUT_MILLIS));
      // The link is up, so further attempts cost bytes, and are not retried as quickly.
      return new DeliveryFailure(
          DeliveryFailure.Problem.OTHER,
          unreachable.detail() + " from the SDK, though Java can connect",
          "If this lasts, check https_proxy and the system's CA certificates (the package"
              + " ca-certificates), which the SDK uses.");
    } catch (IOException e) {
      return failures.noAnswer(e);
    }
  }
}
