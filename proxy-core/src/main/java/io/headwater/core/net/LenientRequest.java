package io.headwater.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.HttpUtils;
import io.vertx.core.internal.http.HttpServerRequestInternal;
import io.vertx.core.internal.http.HttpServerRequestWrapper;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/**
 * A request as vertx-web's Router must see it, so that the Router refuses nothing by itself. It
 * would answer a missing or odd Host, a bad escape and a target such as {@code *} in its own words,
 * and it decodes path parameters without checking their UTF-8.
 *
 * <p>Path parameters therefore arrive as they were sent, and {@link #params} is empty. Routes must
 * not use the normalised path.
 */
public final class LenientRequest extends HttpServerRequestWrapper {
  /** The characters that the Router's decoding would change. */
  private static final Pattern NEEDS_ESCAPE = Pattern.compile("[%\\x80-\\xFF]");

  private final String path;

  /** {@code path} is what the routes are matched against. */
  public LenientRequest(HttpServerRequest request, String path) {
    super((HttpServerRequestInternal) request);
    this.path = path.startsWith("/") ? escape(path) : "/";
  }

  /** The path of a request, routed or not, with one char for each byte that was sent. */
  public static String pathAsSent(HttpServerRequest request) {
    return HttpUtils.parsePath(request.uri());
  }

  /** Whether a part of a path stands for itself, with nothing to decode. */
  public static boolean isPlain(String part) {
    return part.indexOf('%') < 0 && CharMatcher.ascii().matchesAllOf(part);
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public boolean isValidAuthority() {
    return true;
  }

  @Override
  public MultiMap params() {
    return MultiMap.caseInsensitiveMultiMap();
  }

  private static String escape(String path) {
    return isPlain(path)
        ? path
        : NEEDS_ESCAPE.matcher(path).replaceAll(one -> URLEncoder.encode(one.group(), UTF_8));
  }
}
