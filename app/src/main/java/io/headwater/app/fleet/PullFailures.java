package io.headwater.app.fleet;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.type.RemoteFile;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Words why a pull brought no file. No body and no query is shown, as either may hold a secret. */
record PullFailures(RemoteFile file) {
  DeliveryFailure noAnswer(IOException error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof SSLException && error.getCause() instanceof CertificateException) {
      return of(Problem.TLS, "The certificate of " + host() + " was refused: " + message);
    }
    if (message.startsWith("Unable to tunnel through proxy")) {
      return new DeliveryFailure(
          Problem.INTERCEPTED,
          "No way to " + host() + ": " + message,
          "Have the proxy allow CONNECT to " + host() + ", and check the login in https_proxy.");
    }
    return error instanceof SocketTimeoutException
        ? tooSlow()
        : of(Problem.UNREACHABLE, "No whole answer from " + host() + ": " + error);
  }

  /** A failure to get a token, whose own advice may be about records. */
  DeliveryFailure noLogin(DeliveryFailure failure) {
    return failure.problem() == Problem.CREDENTIALS
        ? failure
        : of(failure.problem(), failure.detail());
  }

  DeliveryFailure status(int status, @Nullable String location) {
    String detail = host() + " answered a request for the fleet file with HTTP " + status;
    if (status / 100 == 3 && location != null) {
      String target = Text.quote(location.replaceAll("(?s)[?#].*|(?<=//)[^/]*@", ""));
      return new DeliveryFailure(
          Problem.INTERCEPTED,
          detail + ", a redirect to " + target,
          "No redirect is followed. Give the file's final URL, or sign in to this network's captive"
              + " portal.");
    }
    return switch (status) {
      case 401, 403 -> new DeliveryFailure(Problem.CREDENTIALS, detail, file.accessAdvice());
      case 404, 410 -> new DeliveryFailure(Problem.OTHER, detail, file.accessAdvice());
      case 407, 511 -> of(Problem.INTERCEPTED, detail);
      case 429 -> of(Problem.THROTTLED, detail);
      default -> of(Problem.OTHER, detail);
    };
  }

  DeliveryFailure webPage() {
    return of(Problem.INTERCEPTED, host() + " answered with a web page, and not the fleet file");
  }

  DeliveryFailure cutShort() {
    return of(Problem.UNREACHABLE, "The fleet file from " + host() + " was cut short");
  }

  DeliveryFailure tooSlow() {
    return of(Problem.TIMEOUT, host() + " did not answer in time, or sent the file too slowly");
  }

  DeliveryFailure tooLarge() {
    return new DeliveryFailure(
        Problem.OTHER,
        file.name() + " is too large: it has more than " + Sizes.format(FleetFile.MAX_BYTES),
        "Publish a smaller file, such as one for each group of gateways.");
  }

  DeliveryFailure of(Problem problem, String detail) {
    String advice =
        switch (problem) {
          case TLS ->
              "Check this machine's clock, which says "
                  + LocalDate.now(ZoneOffset.UTC)
                  + ", and add a private CA's certificate to the system's or name it in"
                  + " SSL_CERT_FILE.";
          case INTERCEPTED ->
              "Sign in to this network's captive portal, or give the URL of the raw file.";
          case UNREACHABLE ->
              "If this lasts, check the uplink, DNS and firewall for " + host() + ".";
          case TIMEOUT -> "If this lasts, check the link, and raise fleet_config's timeout.";
          default -> "The pull is tried again. If this lasts, check the server.";
        };
    return new DeliveryFailure(problem, detail, advice);
  }

  private String host() {
    return file.url().getRawAuthority();
  }
}
