package io.headwater.zerobus.sdk;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.zerobus.workspace.ZerobusFailures;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Connects to the endpoint for rows, and sends nothing. The SDK goes there only with a token for a
 * table that exists.
 */
record EndpointProbe(SdkNetwork network, ZerobusFailures failures, Duration timeout) {
  /** Fails with a {@link DeliveryFailure}. A look-up in DNS blocks, so it has its own thread. */
  CompletableFuture<Void> connect() {
    CompletableFuture<Void> result = new CompletableFuture<>();
    Thread prober = new Thread(() -> connect(result), "zerobus-endpoint-probe");
    prober.setDaemon(true);
    prober.start();
    return result;
  }

  private void connect(CompletableFuture<Void> result) {
    URI endpoint = failures.settings().endpoint();
    try {
      network.rowEgress().handshake(endpoint, timeout);
      result.complete(null);
    } catch (IOException e) {
      result.completeExceptionally(network.explain(failures.noAnswer(endpoint, e)));
    }
  }
}
