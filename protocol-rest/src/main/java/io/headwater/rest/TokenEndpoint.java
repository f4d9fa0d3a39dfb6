package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.auth.Tokens;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Sizes;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Issues tokens, in the format of a Databricks workspace. */
final class TokenEndpoint {
  static final String PATH = "/oidc/v1/token";
  static final int MAX_FORM_BYTES = 16 * Sizes.KB;

  private final Authenticator authenticator;

  TokenEndpoint(Authenticator authenticator) {
    this.authenticator = authenticator;
  }

  /** Completes on any thread. */
  CompletableFuture<PathService.Reply> issue(
      @Nullable String authorization,
      byte[] body,
      AdmittedSocket socket,
      Consumer<Credential> onPresented) {
    TokenForm form;
    try {
      form = TokenForm.read(authorization, body);
    } catch (HttpError malformed) {
      return CompletableFuture.failedFuture(malformed);
    }
    onPresented.accept(form.readings().get(0));
    Function<Credential, CompletableFuture<Principal>> signIn =
        credential -> authenticator.signIn(credential, socket.session(), socket.address());
    CompletableFuture<Principal> principal = signIn.apply(form.readings().get(0));
    for (Credential other : form.readings().subList(1, form.readings().size())) {
      principal =
          principal.exceptionallyCompose(
              failure ->
                  Refusal.from(failure).kind().isRetriable()
                      ? CompletableFuture.failedFuture(failure)
                      : signIn.apply(other));
    }
    return principal.handle(
        (known, failure) -> {
          if (failure != null) {
            throw new CompletionException(HttpError.from(failure));
          }
          return grant(known, form.tables());
        });
  }

  static PathService.Reply error(HttpServerRequest request, HttpError error) {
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

  private PathService.Reply grant(Principal principal, List<TableName> tables) {
    for (TableName table : tables) {
      if (!principal.mayWrite(table)) {
        throw new CompletionException(
            new HttpError(
                HttpError.Code.FORBIDDEN_DETAILS,
                "the client " + principal.name() + " may not write " + table.name()));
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
