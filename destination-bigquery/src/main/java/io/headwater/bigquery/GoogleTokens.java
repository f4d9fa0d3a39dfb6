package io.headwater.bigquery;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import io.headwater.core.egress.TokenCache;
import io.headwater.core.egress.TokenCache.Token;
import io.headwater.core.uplink.UplinkMeter;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Gets the headers that authorize a call. One request for a token serves all who wait for it. */
final class GoogleTokens implements AutoCloseable {
  private static final String SCOPE = "https://www.googleapis.com/auth/bigquery";

  /** A token is renewed this long before its end, or halfway through a shorter life. */
  private static final Duration MARGIN = Duration.ofMinutes(10);

  /** The estimated size of a token exchange over plain HTTP, which {@link Egress} cannot count. */
  private static final int PLAIN_HTTP_BYTES = 1200;

  private final BigQuerySettings settings;
  private final HttpTransport transport;
  private final UplinkMeter plainHttp;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("bigquery-login", true));
  private final TokenCache<String, Map<String, List<String>>> tokens = new TokenCache<>(thread);

  GoogleTokens(BigQuerySettings settings, Egress egress) {
    ServiceAccountKey key = settings.key();
    boolean isPlain = key != null && key.tokenUri().getScheme().equals("http");
    this.plainHttp = isPlain ? egress.meter() : UplinkMeter.NONE;
    this.settings = settings;
    this.transport =
        new NetHttpTransport.Builder()
            .setConnectionFactory(url -> egress.connection(URI.create(url.toString())))
            .build();
  }

  /** The headers for a call. The future fails with a {@link DeliveryFailure}. */
  CompletableFuture<Map<String, List<String>>> headers() {
    boolean isAnonymous = settings.key() == null && settings.isPlaintext();
    return isAnonymous
        ? CompletableFuture.completedFuture(Map.of())
        : tokens.get(SCOPE, this::fetch);
  }

  /** Forgets the token, after BigQuery has refused it. */
  void forget() {
    tokens.forget(SCOPE, any -> true);
  }

  private Token<Map<String, List<String>>> fetch() throws DeliveryFailure {
    GoogleCredentials credentials =
        credentials().createScoped(SCOPE).createWithCustomRetryStrategy(false);
    AccessToken token;
    try {
      plainHttp.add(PLAIN_HTTP_BYTES);
      token = credentials.refreshAccessToken();
    } catch (IOException | RuntimeException e) {
      throw BigQueryFailures.ofLogin(e);
    }
    plainHttp.add(token.getTokenValue().length());
    Map<String, List<String>> headers = new HashMap<>();
    headers.put("authorization", List.of("Bearer " + token.getTokenValue()));
    if (credentials.getQuotaProjectId() != null) {
      headers.put("x-goog-user-project", List.of(credentials.getQuotaProjectId()));
    }
    // Google's client gives the expiry by the wall clock, which may step before it comes.
    Date expiry = token.getExpirationTime();
    long lifeMillis =
        expiry == null
            ? Long.MAX_VALUE
            : expiry.toInstant().toEpochMilli() - System.currentTimeMillis();
    long usableMillis = Math.max(lifeMillis - MARGIN.toMillis(), lifeMillis / 2);
    long leftMillis = Math.min(usableMillis, TimeUnit.DAYS.toMillis(1));
    return new Token<>(headers, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(leftMillis));
  }

  private GoogleCredentials credentials() throws DeliveryFailure {
    ServiceAccountKey key = settings.key();
    if (key != null) {
      return ServiceAccountCredentials.newBuilder()
          .setClientEmail(key.email())
          .setPrivateKeyId(key.keyId())
          .setPrivateKey(key.privateKey())
          .setTokenServerUri(key.tokenUri())
          .setHttpTransportFactory(() -> transport)
          .build();
    }
    try {
      return GoogleCredentials.getApplicationDefault(() -> transport);
    } catch (IOException | RuntimeException e) {
      // Google's message repeats the variable, into which people paste the key itself.
      throw new DeliveryFailure(
          Problem.CREDENTIALS,
          "no usable Application Default Credentials were found",
          "Set credentials_file, or set GOOGLE_APPLICATION_CREDENTIALS to the path of a"
              + " credentials file that Headwater can read.");
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
