package io.headwater.core.redact;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The one list of the names under which senders put credentials in queries, forms and headers. */
public final class Credentials {
  /** The names. A space in a name stands for any of {@link #SEPARATORS}, or for none. */
  private static final List<String> NAMES =
      List.of(
          "password",
          "passwd",
          "pwd",
          "pass key",
          "pass phrase",
          "secret",
          "secret key",
          "client secret",
          "api key",
          "api secret",
          "api token",
          "access token",
          "auth token",
          "refresh token",
          "authorization",
          "proxy authorization",
          "cookie",
          "set cookie");

  private static final String SEPARATORS = "-_. ";
  private static final int MAX_NAME_CHARS = 32;
  private static final Set<String> JOINED =
      NAMES.stream().map(name -> name.replace(" ", "")).collect(Collectors.toUnmodifiableSet());

  private static final String ANY_NAME =
      NAMES.stream()
          .map(name -> name.replace(" ", "[" + SEPARATORS + "]?"))
          .collect(Collectors.joining("|", "(?:token|", ")"));

  /** Matches a name anywhere, as firmware that omits the {@code ?} may glue it to the path. */
  private static final Pattern PAIR_IN_PATH =
      Pattern.compile("(?i)(&?)" + ANY_NAME + "(?:=|%3D)[^&]*(&?)");

  /** Matches a name, or a credential that its own form gives away: a JWT, or a URL's login. */
  private static final Pattern MENTION =
      Pattern.compile(
          ANY_NAME + "|bearer |(?-i:eyJ[\\w-]{8})|://[^/@\\s:]{0,100}+:[^/@\\s]{1,200}+@",
          Pattern.CASE_INSENSITIVE);

  /**
   * A value whose credentials have been taken out.
   *
   * @param leftOut the number of credentials that were taken out
   */
  public record Redacted<T>(T value, int leftOut) {}

  private Credentials() {}

  /** Whether a name is listed, ignoring case, separators and a header's {@code X-} prefix. */
  public static boolean isListed(String written) {
    // Take the last name in user[password], or after an &amp; or a second ? used as a separator.
    int start = Math.max(written.lastIndexOf(';'), written.lastIndexOf('?'));
    String name = written.substring(Math.max(start, written.lastIndexOf('[')) + 1).replace("]", "");
    if (name.length() > MAX_NAME_CHARS) {
      return false;
    }
    StringBuilder letters = new StringBuilder(name.length());
    for (int i = name.regionMatches(true, 0, "x-", 0, 2) ? 2 : 0; i < name.length(); i++) {
      if (SEPARATORS.indexOf(name.charAt(i)) < 0) {
        letters.append(name.charAt(i));
      }
    }
    return JOINED.contains(letters.toString().toLowerCase(Locale.ROOT));
  }

  /** Whether a text of any format may hold a credential. It errs towards yes. */
  public static boolean isMentionedIn(String text) {
    return MENTION.matcher(text).find();
  }

  /** Whether a query's parameter of this name may hold the token that signs its sender in. */
  public static boolean isTokenParameter(String name) {
    return name.equalsIgnoreCase("token") || name.equalsIgnoreCase("access_token");
  }

  /** A record's source without the credentials that an earlier version may have stored in it. */
  public static String outOfSource(Envelope envelope) {
    String source = envelope.source();
    return envelope.sender().protocol().equals(Protocol.HTTP) ? outOfPath(source).value() : source;
  }

  /** An HTTP path without the credentials of a query that lost its {@code ?}. */
  public static Redacted<String> outOfPath(String path) {
    if (path.indexOf('=') < 0 && path.indexOf('%') < 0) {
      return new Redacted<>(path, 0);
    }
    StringBuilder rest = new StringBuilder();
    int leftOut = 0;
    int from = 0;
    for (Matcher pair = PAIR_IN_PATH.matcher(path); pair.find(from); leftOut++) {
      rest.append(path, from, pair.start());
      // Keep one & between the neighbouring fields, and none before the first field.
      from = pair.group(1).isEmpty() ? pair.end() : pair.start(2);
    }
    return new Redacted<>(rest.append(path, from, path.length()).toString(), leftOut);
  }
}
