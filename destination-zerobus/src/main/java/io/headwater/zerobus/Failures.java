package io.headwater.zerobus;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Each way that the workspace or Zerobus can fail, with its advice and with no secret. */
final class Failures {
  private static final String NO_TUNNEL = "Unable to tunnel through proxy";
  private static final String RETRIED = "Records are held and delivery is retried.";

  private static final Pattern OAUTH_ERROR = Pattern.compile("\"error\"\\s*:\\s*\"(\\w+)\"");

  private final ZerobusSettings settings;
  private final Redactor redactor;

  Failures(ZerobusSettings settings) {
    this.settings = settings;
    this.redactor = new Redactor(settings);
  }

  static DeliveryFailure closed() {
    return new DeliveryFailure(Problem.OTHER, "The stream was closed by this gateway", RETRIED);
  }

  static DeliveryFailure nativeLibrary(LinkageError error) {
    return new DeliveryFailure(
        Problem.OTHER,
        "The Zerobus SDK's native library did not load: " + error,
        "Run Headwater on a 64-bit system; on Linux the SDK needs glibc 2.34 or newer, as in Debian"
            + " 12, and does not run on musl.");
  }

  /** Why the workspace gave no answer to a request of our own. */
  DeliveryFailure noAnswer(IOException error) {
    if (error instanceof SSLException && error.getCause() instanceof CertificateException) {
      return tls(
          "The certificate of " + settings.workspaceUrl() + " was refused: " + error.getMessage());
    }
    if (String.valueOf(error.getMessage()).startsWith(NO_TUNNEL)) {
      return tunnelRefused("No way to " + settings.workspaceUrl() + ": " + error.getMessage());
    }
    String detail = "No answer from " + settings.workspaceUrl() + ": " + error;
    return error instanceof SocketTimeoutException ? timeout(detail) : unreachable(detail);
  }

  DeliveryFailure notTheWorkspace(String wanted) {
    return intercepted(
        settings.workspaceUrl() + " answered a request for " + wanted + " with something else");
  }

  DeliveryFailure schemaStatus(TableName table, String wanted, int status, String body) {
    DeliveryFailure failure = httpStatus(table, wanted, status, body);
    if (failure.problem() != Problem.CREDENTIALS || status == 401) {
      return failure;
    }
    return status == 404 ? missingTableOrGrant(table, failure.detail()) : unknown(failure.detail());
  }

  DeliveryFailure httpStatus(TableName table, String wanted, int status, String body) {
    boolean json = body.startsWith("{");
    boolean page = body.startsWith("<");
    // A page is long, and may repeat the request with its credentials.
    String detail =
        settings.workspaceUrl()
            + " answered a request for "
            + wanted
            + " with HTTP "
            + status
            + (page ? " and a web page" : ": " + body);
    if (status == 429) {
      return throttled(detail);
    }
    if (status == 408) {
      return timeout(detail);
    }
    if (status >= 500 && status != 511) {
      return unknown(detail);
    }
    if (status < 400
        || status == 407
        || status == 511
        || page
        || (!json && status != 401 && status != 403)) {
      return intercepted(detail);
    }
    Matcher error = OAUTH_ERROR.matcher(body);
    return error.find() && error.group(1).equals("invalid_authorization_details")
        ? missingTableOrGrant(table, detail)
        : credentials(detail);
  }

  DeliveryFailure credentials(String detail) {
    return failure(
        Problem.CREDENTIALS,
        detail,
        "Check that client_id and client_secret are a service principal's application id and"
            + " unexpired OAuth secret, that it has the Workspace access entitlement in "
            + settings.workspaceUrl()
            + " and may connect from this address, and that endpoint starts with that workspace's"
            + " id.");
  }

  DeliveryFailure missingTableOrGrant(TableName table, String detail) {
    List<String> parts = table.parts();
    return failure(
        Problem.TABLE,
        detail,
        ("Create %1$s if it is missing, then run: GRANT USE CATALOG ON CATALOG `%2$s` TO `%5$s`;"
                + " GRANT USE SCHEMA ON SCHEMA `%2$s`.`%3$s` TO `%5$s`;"
                + " GRANT SELECT, MODIFY ON TABLE `%2$s`.`%3$s`.`%4$s` TO `%5$s`;")
            .formatted(
                table,
                parts.get(0),
                parts.get(1),
                parts.get(2),
                settings.clientId().replace("`", "``")));
  }

  DeliveryFailure unfitTable(TableName table, String detail) {
    return failure(
        Problem.TABLE,
        detail,
        "Check that "
            + table
            + " is a managed Delta table in the workspace's region and not on default storage, and"
            + " that the workspace is active and has Zerobus.");
  }

  DeliveryFailure badRow(TableName table, String detail) {
    return failure(
        Problem.BAD_ROW,
        detail,
        "Compare the record's fields and types with the columns of " + table + ".");
  }

  DeliveryFailure suspectRow(TableName table, String detail) {
    return failure(
        Problem.SUSPECT_ROW,
        detail,
        "Compare the oldest queued record with the columns of "
            + table
            + ", and check that Zerobus can write to it.");
  }

  DeliveryFailure rotated(String detail) {
    return failure(
        Problem.ROTATED,
        detail,
        "Nothing to do: Zerobus ends every stream after a while, and a new one is opened.");
  }

  DeliveryFailure tls(String detail) {
    return failure(
        Problem.TLS,
        detail,
        "Check this machine's clock, which says "
            + Instant.now().toString().substring(0, "yyyy-mm-dd".length())
            + "; if that is right, look for a captive portal, or for a proxy whose CA certificate"
            + " must be added to the system's or named by SSL_CERT_FILE.");
  }

  DeliveryFailure noAuthorities(String detail) {
    return failure(
        Problem.TLS,
        detail,
        "Install the system's CA certificates (the package ca-certificates), or name a file of"
            + " them in SSL_CERT_FILE.");
  }

  DeliveryFailure intercepted(String detail) {
    return failure(
        Problem.INTERCEPTED,
        detail,
        "Sign in to this network's captive portal or have its proxy let Databricks through, and"
            + " check workspace_url and endpoint.");
  }

  DeliveryFailure tunnelRefused(String detail) {
    return failure(
        Problem.INTERCEPTED,
        detail,
        "Have the proxy allow CONNECT to "
            + hosts()
            + "; for 407, write the login as https_proxy=http://USER:PASSWORD@HOST:PORT.");
  }

  DeliveryFailure unreachable(String detail) {
    return failure(
        Problem.UNREACHABLE,
        detail,
        "If this lasts, check the uplink, DNS and firewall for " + hosts() + ".");
  }

  DeliveryFailure throttled(String detail) {
    return failure(
        Problem.THROTTLED,
        detail,
        "Delivery resumes by itself; if this lasts, send less or ask Databricks for a higher"
            + " quota.");
  }

  DeliveryFailure timeout(String detail) {
    return failure(
        Problem.TIMEOUT,
        detail,
        "If this lasts, check the link to " + hosts() + ", and raise the timeouts for a slow one.");
  }

  DeliveryFailure unknown(String detail) {
    return failure(Problem.OTHER, detail, RETRIED);
  }

  private String hosts() {
    return settings.workspaceUrl().getAuthority() + " and " + settings.endpoint().getAuthority();
  }

  private DeliveryFailure failure(Problem problem, String detail, String advice) {
    return new DeliveryFailure(problem, redactor.redact(detail), advice);
  }
}
