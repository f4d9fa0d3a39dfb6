package io.headwater.app.fleet;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_MODIFIED;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.type.RemoteFile;
import io.headwater.core.egress.Egress;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Asks for the fleet file, and downloads it only if it has changed. Blocks. Not thread-safe. */
public final class FleetDownloader {
  private static final long LONGEST_COMPARE_NANOS = Duration.ofHours(1).toNanos();
  private static final int PULLS_PER_COMPARE = 10;

  private final FleetSettings settings;
  private final RemoteFile remote;
  private final Egress egress;
  private final RemoteFile.Login login;
  private final PullFailures failures;
  private final LongSupplier nanos;
  private long compareAtNanos;
  private boolean mayRenewLogin;
  private int needlessDownloads;

  /** Set while the published file is too large, which is then not downloaded again. */
  private @Nullable Validators tooLarge;

  private enum Verdict {
    SAME,
    CHANGED,
    UNKNOWN
  }

  /** A downloaded file, and whether its answer showed that it was whole. */
  private record Download(FleetFile file, boolean isWhole) {}

  public FleetDownloader(FleetSettings settings, Egress egress, LongSupplier nanos) {
    this.settings = settings;
    this.remote = settings.file();
    this.egress = egress;
    this.login = remote.login(egress, settings.timeout());
    this.failures = new PullFailures(remote);
    this.nanos = nanos;
    this.compareAtNanos = nanos.getAsLong();
  }

  /** The published file, which is {@code known} itself if the server says that it is unchanged. */
  public FleetFile download(@Nullable FleetFile known) throws DeliveryFailure {
    mayRenewLogin = true;
    Validators last = known == null ? Validators.NONE : known.validators();
    long size = known == null || tooLarge != null ? -1 : known.size();
    Download download;
    try {
      download = downloadUnless(Objects.requireNonNullElse(tooLarge, last), size);
      if (download != null && !download.isWhole() && !isSame(download.file(), known)) {
        // Only the end of the connection ended the body. A second one would not be cut alike.
        Download again = get(Validators.NONE);
        if (again == null || !isSame(again.file(), download.file())) {
          throw failures.cutShort();
        }
      }
    } catch (IOException e) {
      throw failures.noAnswer(e);
    }
    if (download == null && tooLarge != null) {
      throw failures.tooLarge();
    }
    tooLarge = null;
    boolean wasNeedless = download != null && isSame(download.file(), known);
    needlessDownloads = wasNeedless ? Math.min(needlessDownloads + 1, 2) : 0;
    return download == null ? Objects.requireNonNull(known) : download.file();
  }

  /** Has the next pull notice a file whose time has gone back, as only some pulls do. */
  void compareNext() {
    compareAtNanos = nanos.getAsLong();
  }

  /** Whether the server keeps sending a file that has not changed. */
  boolean downloadsEachTime() {
    return needlessDownloads > 1;
  }

  private @Nullable Download downloadUnless(Validators known, long size)
      throws IOException, DeliveryFailure {
    // An old file that is put back may keep its old time, and so is "not modified since".
    boolean isDue = known.etag().isEmpty() && nanos.getAsLong() - compareAtNanos >= 0;
    Verdict verdict = Verdict.UNKNOWN;
    if (!known.lastModified().isEmpty() && (isDue || !remote.takesConditionalGet())) {
      verdict = compare(known, size);
      postponeCompare();
    }
    return switch (verdict) {
      case SAME -> null;
      case CHANGED -> get(Validators.NONE);
      case UNKNOWN -> get(known);
    };
  }

  private void postponeCompare() {
    long period = Math.min(LONGEST_COMPARE_NANOS, PULLS_PER_COMPARE * settings.every().toNanos());
    compareAtNanos = nanos.getAsLong() + period;
  }

  private Verdict compare(Validators known, long size) throws IOException, DeliveryFailure {
    try (Exchange exchange = send("HEAD", Validators.NONE)) {
      HttpURLConnection answer = exchange.answer();
      String modified = answer.getHeaderField("Last-Modified");
      if (exchange.status() != HTTP_OK || modified == null) {
        return Verdict.UNKNOWN;
      }
      long length = answer.getContentEncoding() == null ? answer.getContentLengthLong() : -1;
      boolean isResized = size >= 0 && length > 0 && length != size;
      return modified.equals(known.lastModified()) && !isResized ? Verdict.SAME : Verdict.CHANGED;
    }
  }

  /** Null if the file is not modified. */
  private @Nullable Download get(Validators unless) throws IOException, DeliveryFailure {
    try (Exchange exchange = send("GET", unless)) {
      HttpURLConnection answer = exchange.answer();
      if (exchange.status() == HTTP_NOT_MODIFIED && !unless.isEmpty()) {
        String modified = answer.getHeaderField("Last-Modified");
        boolean hasGoneBack =
            unless.etag().isEmpty() && modified != null && !modified.equals(unless.lastModified());
        return hasGoneBack ? get(Validators.NONE) : null;
      }
      if (exchange.status() != HTTP_OK) {
        throw failures.status(exchange.status(), answer.getHeaderField("Location"));
      }
      byte[] body = exchange.body();
      Validators validators = Validators.of(remote.url(), answer);
      if (body == null) {
        tooLarge = validators;
        throw failures.tooLarge();
      }
      postponeCompare();
      // A faulty cache may give no body with the real file's validators, which would then hide it.
      Validators kept = body.length == 0 ? new Validators(validators.origin(), "", "") : validators;
      return new Download(new FleetFile(body, kept), exchange.marksItsEnd());
    }
  }

  /** Makes a request, and once in a pull repeats it with a new token if the old one is refused. */
  private Exchange send(String method, Validators unless) throws IOException, DeliveryFailure {
    String sent = authorization(null);
    Exchange exchange = Exchange.send(settings, egress, method, sent, unless);
    int status = exchange.status();
    if (!mayRenewLogin || (status != HTTP_UNAUTHORIZED && status != HTTP_FORBIDDEN)) {
      return exchange;
    }
    mayRenewLogin = false;
    exchange.close();
    String renewed = authorization(sent);
    return Objects.equals(renewed, sent)
        ? exchange
        : Exchange.send(settings, egress, method, renewed, unless);
  }

  private @Nullable String authorization(@Nullable String refused) throws DeliveryFailure {
    try {
      return login.authorization(refused);
    } catch (DeliveryFailure e) {
      throw failures.noLogin(e);
    }
  }

  private static boolean isSame(FleetFile file, @Nullable FleetFile other) {
    return other != null && file.sha256().equals(other.sha256());
  }
}
