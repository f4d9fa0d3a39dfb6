package io.headwater.zerobus.standin;

/** What the token endpoint says instead of giving a token. A redirect leads to a portal's page. */
public record TokenAnswer(int status, String body) {
  static final String PORTAL_PAGE =
      "<!DOCTYPE html><html><body>Sign in to use this network</body></html>";

  public static final TokenAnswer WRONG_CREDENTIALS =
      oauthError(401, "invalid_client", "Client authentication failed");
  public static final TokenAnswer THROTTLED =
      new TokenAnswer(
          429, "{\"error_code\":\"REQUEST_LIMIT_EXCEEDED\",\"message\":\"Too many requests\"}");
  public static final TokenAnswer SERVER_ERROR = oauthError(500, "server_error", "Internal error");

  /** A captive portal, which answers with 200, 302, 403 or 511. */
  public static TokenAnswer portal(int status) {
    return new TokenAnswer(status, PORTAL_PAGE);
  }

  static TokenAnswer oauthError(int status, String error, String description) {
    return new TokenAnswer(
        status,
        io.vertx.core.json.JsonObject.of("error", error, "error_description", description)
            .encode());
  }
}
