package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.auth.Tokens;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.source.PathService.Reply;
import io.headwater.core.text.Sizes;
import io.headwater.rest.HttpError.Code;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Issues tokens, in the format of a Databricks workspace. */
record TokenEndpoint(Authenticator authenticator) {
  static final String PATH = "/oidc/v1/token";
  static final int MAX_FORM_BYTES = 16 * Sizes.KB;

  /** Answers a request for a token. The future completes on any thread. */
  CompletableFuture<Reply> issue(
      @Nullable String authorization,
      byte[] body,
      AdmittedSocket socket,
      Consumer<Credential> onPresented) {
    try {
      TokenForm form = TokenForm.read(authorization, body);
      onPresented.accept(form.readings().get(0));
      return signIn(form.readings(), socket).thenApply(known -> grant(known, form.tables()));
    } catch (HttpError malformed) {
      return CompletableFuture.failedFuture(malformed);
    }
  }

  /** Tries each reading of the credentials in turn, while they are found wrong. */
  private CompletableFuture<Principal> signIn(List<Credential> readings, AdmittedSocket socket) {
    return authenticator
        .signIn(readings.get(0), socket.session(), socket.address())
        .exceptionallyCompose(
            failure ->
                readings.size() == 1 || Refusal.from(failure).kind().isRetriable()
                    ? CompletableFuture.failedFuture(HttpError.from(failure))
                    : signIn(readings.subList(1, readings.size()), socket));
  }

  static Reply error(HttpServerRequest request, HttpError error) {
    String name =
        switch (error.code()) {
          case UNAUTHENTICATED -> "invalid_client";
          case MALFORMED_DETAILS, FORBIDDEN_DETAILS -> "invalid_authorization_details";
          case UNSUPPORTED_GRANT_TYPE -> "unsupported_grant_type";
          case UNAVAILABLE -> "temporarily_unavailable";
          default -> "invalid_request";
        };
    return HttpReplies.json(
        JsonObject.of("error", name, "error_description", error.reason()).encode());
  }

  private Reply grant(Principal principal, List<TableName> tables) {
    for (TableName table : tables) {
      if (!principal.mayWrite(table)) {
        String reason = "the client " + principal.name() + " may not write " + table.name();
        throw new CompletionException(new HttpError(Code.FORBIDDEN_DETAILS, reason));
      }
    }
    Tokens tokens = authenticator.tokens();
    return HttpReplies.json(
        new JsonObject()
            .put("access_token", tokens.issue(principal, tables))
            .put("scope", "all-apis")
            .put("token_type", "Bearer")
            .put("expires_in", tokens.lifetime().toSeconds())
            .encode());
  }
}
