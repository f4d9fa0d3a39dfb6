package io.headwater.rest;

import io.headwater.rest.HttpError.Code;
import io.netty.util.NetUtil;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the requests that a web page may have caused. This listener serves no page, so one
 * that seems to be of the same origin got there by DNS rebinding.
 */
final class BrowserGuard {
  private static final CharSequence FETCH_SITE = HttpHeaders.createOptimized("sec-fetch-site");
  private static final CharSequence FETCH_MODE = HttpHeaders.createOptimized("sec-fetch-mode");

  /** Headers of a prefetch: the standard's, and Chrome's, Firefox's and Safari's older ones. */
  private static final List<CharSequence> PURPOSES =
      Stream.of("Sec-Purpose", "Purpose", "X-Moz", "X-Purpose")
          .map(HttpHeaders::createOptimized)
          .toList();

  private static final Pattern AHEAD_OF_TIME = Pattern.compile("(?i)prefetch|prerender|preview");

  private BrowserGuard() {}

  /**
   * Refuses a browser's prefetch. A page's speculation rules load a URL with {@code Sec-Fetch-Site:
   * none}, as if it were typed. Nobody means that as a record, so no token excuses it.
   */
  static void requireNoPrefetch(HttpServerRequest request) throws HttpError {
    for (CharSequence name : PURPOSES) {
      if (request.headers().getAll(name).stream().anyMatch(AHEAD_OF_TIME.asPredicate())) {
        throw refusal(name, "a browser loaded this URL ahead of time, unasked");
      }
    }
  }

  static void requireNoPage(HttpServerRequest request) throws HttpError {
    String sign = signOfPage(request);
    if (sign != null) {
      throw fromPage(sign);
    }
  }

  static HttpError fromPage(String header) {
    return refusal(
        header,
        "a web page may have sent this request; leave the header out, or sign in with a token");
  }

  /** The header which shows that a web page may have sent the request, or null. */
  static @Nullable String signOfPage(HttpServerRequest request) {
    MultiMap headers = request.headers();
    if (headers.contains(HttpHeaders.ORIGIN)) {
      return "Origin";
    }
    String site = headers.get(FETCH_SITE);
    if (site != null) {
      return site.equals("none") ? null : "Sec-Fetch-Site";
    }
    // Over plain HTTP, a page's GET has neither of those, but it cannot drop Accept-Language.
    // Node.js sends that too, with a Sec-Fetch-Mode that no browser sends by itself.
    if (!request.method().equals(HttpMethod.GET)
        || !headers.contains(HttpHeaders.ACCEPT_LANGUAGE)
        || headers.contains(FETCH_MODE)) {
      return null;
    }
    // Only a page of the same origin can change the User-Agent.
    String agent = Objects.requireNonNullElse(headers.get(HttpHeaders.USER_AGENT), "");
    return agent.startsWith("Mozilla/") || canBeRebound(headers.get(HttpHeaders.HOST))
        ? "Accept-Language"
        : null;
  }

  private static HttpError refusal(CharSequence header, String shown) {
    return new HttpError(Code.PERMISSION_DENIED, "its " + header + " header shows that " + shown);
  }

  private static boolean canBeRebound(@Nullable String authority) {
    if (authority == null) {
      return false;
    }
    HostAndPort parsed = HostAndPort.parseAuthority(authority, -1);
    String host = parsed == null ? authority : parsed.host();
    return host.contains(".") && !host.endsWith(".local") && !NetUtil.isValidIpV4Address(host);
  }
}
