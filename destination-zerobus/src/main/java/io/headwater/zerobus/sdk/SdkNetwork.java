package io.headwater.zerobus.sdk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import io.headwater.core.text.Text;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out which of the environment's proxies and CA certificates the SDK uses. It has two
 * clients, one for tokens and one for rows, and they read different variables.
 */
public final class SdkNetwork {
  private static final List<String> TOKEN_PROXY =
      List.of("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy");
  private static final List<String> PLAIN_TOKEN_PROXY =
      List.of("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy");
  private static final List<String> TOKEN_EXEMPT = List.of("NO_PROXY", "no_proxy");
  private static final List<String> ROW_PROXY =
      List.of("grpc_proxy", "GRPC_PROXY", "https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY");
  private static final List<String> ROW_EXEMPT =
      List.of("no_grpc_proxy", "NO_GRPC_PROXY", "no_proxy", "NO_PROXY");
  private static final String CA_FILE = "SSL_CERT_FILE";
  private static final String BAD_FORM =
      "The SDK can use only a plain HTTP proxy, written with its scheme; set %s to"
          + " http://HOST:PORT or http://USER:PASSWORD@HOST:PORT.";
  private static final String ESCAPED_LOGIN =
      "The SDK sends the login in %s without decoding its %% escapes; give the proxy's account a"
          + " name and password that need none.";
  private static final Set<Problem> NETWORK_PROBLEMS =
      Set.of(Problem.UNREACHABLE, Problem.TIMEOUT, Problem.INTERCEPTED, Problem.TLS, Problem.OTHER);

  private final WorkspaceSettings settings;
  private final Map<String, String> environment;
  private final @Nullable String tokenProxy;
  private final @Nullable String rowProxy;
  private final Egress egress;

  public SdkNetwork(
      WorkspaceSettings settings, Map<String, String> environment, UplinkMeter meter) {
    this.settings = settings;
    this.environment = environment;
    URI workspace = settings.workspaceUrl();
    List<String> variables =
        workspace.getScheme().equals("https") ? TOKEN_PROXY : PLAIN_TOKEN_PROXY;
    this.tokenProxy = proxyVariable(workspace, variables, TOKEN_EXEMPT);
    this.rowProxy = proxyVariable(settings.endpoint(), ROW_PROXY, ROW_EXEMPT);
    this.egress = through(tokenProxy, meter);
  }

  private Egress through(@Nullable String proxyVariable, UplinkMeter meter) {
    Map<String, String> agreed = new HashMap<>(environment);
    agreed.keySet().removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
    agreed.put("https_proxy", value(proxyVariable));
    return new Egress(agreed, meter);
  }

  /** A new way out to the endpoint: the proxy that the SDK uses for rows. */
  Egress rowEgress() {
    return through(rowProxy, egress.meter());
  }

  /** The way out for our own requests to the workspace: the proxy that the SDK uses for tokens. */
  public Egress egress() {
    return egress;
  }

  /** The proxy that the SDK sends rows through. Null if there is none, or its URL is unreadable. */
  public @Nullable URI rowProxy() {
    return rowProxy == null ? null : parse(withScheme(value(rowProxy)));
  }

  /** How each host is reached, with no password; or nothing if both are reached directly. */
  public List<String> paths() {
    return tokenProxy == null && rowProxy == null
        ? List.of()
        : List.of(path(settings.workspaceUrl(), tokenProxy), path(settings.endpoint(), rowProxy));
  }

  /** The settings that cannot work, each as a sentence with its remedy. */
  public List<String> faults() {
    Set<String> faults = new LinkedHashSet<>();
    if (rowProxy != null && !isHttpUrl(value(rowProxy))) {
      faults.add(BAD_FORM.formatted(rowProxy));
    } else if (rowProxy != null && hasEscapedLogin(value(rowProxy))) {
      faults.add(ESCAPED_LOGIN.formatted(rowProxy));
    }
    if (tokenProxy != null && !isHttpUrl(withScheme(value(tokenProxy)))) {
      faults.add(BAD_FORM.formatted(tokenProxy));
    }
    if (!value(CA_FILE).isEmpty() && !holdsCertificates()) {
      String file = Text.quote(value(CA_FILE));
      faults.add(
          CA_FILE + " names " + file + ", which is not a readable PEM file of certificates.");
    }
    return List.copyOf(faults);
  }

  /** The settings that are probably mistakes, each as a sentence with its remedy. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (tokenProxy != null && first(ROW_PROXY) == null) {
      warnings.add("The SDK does not read " + tokenProxy + " for rows; set https_proxy.");
    }
    if ((rowProxy != null && value(first(ROW_EXEMPT)).contains("*."))
        || (tokenProxy != null && value(first(TOKEN_EXEMPT)).contains("*."))) {
      warnings.add("The SDK does not understand *.DOMAIN in no_proxy; write .DOMAIN.");
    }
    if (rowProxy != null && first(TOKEN_PROXY) == null && tokenProxy == null) {
      warnings.add("Only rows go through " + rowProxy + "; set https_proxy if tokens should too.");
    }
    return warnings;
  }

  /** The failure, with advice added on proxy or certificate settings that may have caused it. */
  public DeliveryFailure explain(DeliveryFailure failure) {
    if (!NETWORK_PROBLEMS.contains(failure.problem())) {
      return failure;
    }
    List<String> faults = faults();
    List<String> advice = new ArrayList<>(faults);
    if (faults.isEmpty()) {
      advice.addAll(warnings());
      advice.add(failure.advice());
      paths().forEach(path -> advice.add(path + "."));
    }
    return new DeliveryFailure(failure.problem(), failure.detail(), String.join(" ", advice));
  }

  private boolean holdsCertificates() {
    try {
      // Java also reads DER, and the SDK does not.
      return Files.readString(Path.of(value(CA_FILE)), ISO_8859_1)
          .contains("-----BEGIN CERTIFICATE-----");
    } catch (IOException unreadable) {
      return false;
    }
  }

  private String path(URI url, @Nullable String variable) {
    if (variable == null) {
      return url.getAuthority() + " is reached directly";
    }
    URI proxy = parse(withScheme(value(variable)));
    String port = proxy == null || proxy.getPort() < 0 ? "" : ":" + proxy.getPort();
    String address = proxy == null ? "" : " " + proxy.getHost() + port;
    return url.getAuthority() + " is reached through the proxy" + address + " of " + variable;
  }

  private @Nullable String proxyVariable(URI url, List<String> proxies, List<String> exemptions) {
    for (String entry : value(first(exemptions)).split(",", -1)) {
      String domain = entry.strip().replaceFirst("^\\.", "");
      if (domain.equals("*") || ("." + url.getHost()).endsWith("." + domain)) {
        return null;
      }
    }
    return first(proxies);
  }

  private @Nullable String first(List<String> names) {
    return names.stream().filter(name -> !value(name).isEmpty()).findFirst().orElse(null);
  }

  private String value(@Nullable String name) {
    return name == null ? "" : environment.getOrDefault(name, "");
  }

  private static String withScheme(String proxy) {
    return proxy.contains("://") ? proxy : "http://" + proxy;
  }

  private static boolean isHttpUrl(String proxy) {
    URI url = parse(proxy);
    return url != null && "http".equalsIgnoreCase(url.getScheme());
  }

  private static boolean hasEscapedLogin(String proxy) {
    URI url = parse(proxy);
    return url != null && Objects.toString(url.getRawUserInfo(), "").contains("%");
  }

  private static @Nullable URI parse(String proxy) {
    try {
      URI url = new URI(proxy);
      return url.getHost() == null ? null : url;
    } catch (URISyntaxException notAUrl) {
      return null;
    }
  }
}
