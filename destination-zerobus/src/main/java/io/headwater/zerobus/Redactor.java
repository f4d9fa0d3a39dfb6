package io.headwater.zerobus;

import java.util.regex.Pattern;

/** Removes the client secret and anything like a token from a text that came from outside. */
final class Redactor {
  private static final String MARK = "[hidden]";
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<=\\b(?:Bearer|Basic)"
              + " )[\\w.~+/=-]{8,}+|(?<=access_token\":\\s?\")[^\"]++|\\beyJ[\\w-]{8,}+[\\w.-]*+");

  private final String secret;
  private final String basicCredentials;

  Redactor(ZerobusSettings settings) {
    secret = settings.clientSecret();
    basicCredentials = settings.basicCredentials();
  }

  String redact(String text) {
    String withoutSecret =
        secret.isEmpty() ? text : text.replace(basicCredentials, MARK).replace(secret, MARK);
    return TOKEN.matcher(withoutSecret).replaceAll(MARK);
  }
}
