package io.headwater.zerobus;

import io.headwater.core.destination.DeliveryFailure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.security.cert.CertificateException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Finds out why the workspace gave no token. The SDK's text is the same for a refused certificate
 * as for a pulled cable, so this makes a handshake of its own, and sends nothing over it. One probe
 * runs at a time, and opens that fail meanwhile share its answer.
 */
final class TlsProbe {
  private static final int TIMEOUT_MILLIS = 5000;

  private final URI workspaceUrl;
  private @Nullable CompletableFuture<DeliveryFailure> latest;
  private @Nullable Thread prober;

  TlsProbe(URI workspaceUrl) {
    this.workspaceUrl = workspaceUrl;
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
      prober = Threads.daemon("zerobus-tls-probe", () -> answer.complete(probe(unreachable)));
      prober.start();
    }
    return latest;
  }

  private DeliveryFailure probe(DeliveryFailure unreachable) {
    try {
      handshake();
      return new DeliveryFailure(
          unreachable.problem(),
          unreachable.detail() + " from the SDK, though Java can connect",
          "If this lasts, check https_proxy and the system's CA certificates (the package"
              + " ca-certificates), which the SDK uses.");
    } catch (IOException e) {
      return e instanceof SSLException && e.getCause() instanceof CertificateException
          ? Failures.tls("The certificate of " + workspaceUrl + " was refused: " + rootCause(e))
          : new DeliveryFailure(
              unreachable.problem(), unreachable.detail() + ": " + e, unreachable.advice());
    }
  }

  private void handshake() throws IOException {
    String host = workspaceUrl.getHost();
    int port = workspaceUrl.getPort() < 0 ? 443 : workspaceUrl.getPort();
    try (Socket plain = new Socket()) {
      plain.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
      plain.setSoTimeout(TIMEOUT_MILLIS);
      SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
      try (SSLSocket tls = (SSLSocket) factory.createSocket(plain, host, port, true)) {
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(parameters);
        tls.startHandshake();
      }
    }
  }

  private static String rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? String.valueOf(failure.getMessage()) : rootCause(cause);
  }
}
