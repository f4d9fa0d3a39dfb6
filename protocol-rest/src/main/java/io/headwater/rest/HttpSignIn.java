package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.rest.HttpError.Code;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLSession;

/** Finds whom a request acts for, from its head and its connection's certificate. */
record HttpSignIn(Authenticator authenticator, Ingest ingest) {
  /** Signs in, at once if it can, and else on any thread. See {@link HttpError#from} on failure. */
  CompletableFuture<Principal> signIn(
      HttpServerRequest request, RequestHead head, AdmittedSocket socket) throws HttpError {
    if (head.isGet()) {
      BrowserGuard.requireNoPrefetch(request);
    }
    Credential credential = presented(request, head.isInflux());
    String urlToken = credential instanceof Credential.None ? UrlText.token(request.query()) : null;
    boolean tokenIsTaken =
        urlToken != null && head.isIngest() && ingest.router().takesUrlToken(head.source());
    if (urlToken != null && tokenIsTaken) {
      credential = new Credential.Bearer(urlToken);
    }
    // A browser adds Basic credentials and certificates by itself, but never a token.
    String page = BrowserGuard.signOfPage(request);
    SSLSession session = socket.session();
    boolean hasToken = credential instanceof Credential.Bearer;
    if (page != null && (!hasToken || authenticator.peerCertificate(session) != null)) {
      throw BrowserGuard.fromPage(page);
    }
    return authenticator
        .signIn(credential, session, socket.address())
        .handle(
            (principal, failure) -> {
              if (failure != null) {
                throw new CompletionException(
                    urlToken == null || tokenIsTaken ? HttpError.from(failure) : misplacedToken());
              }
              if (page != null && principal.isAnonymous()) {
                throw new CompletionException(BrowserGuard.fromPage(page));
              }
              return principal;
            });
  }

  /** The request's credential, other than a token in the URL. */
  static Credential presented(HttpServerRequest request, boolean isInflux) throws HttpError {
    return isInflux
        ? InfluxEndpoints.credential(request)
        : Credential.ofAuthorization(request.getHeader(HttpHeaders.AUTHORIZATION));
  }

  private static HttpError misplacedToken() {
    return new HttpError(
        Code.UNAUTHENTICATED,
        "a token in the URL is taken only by a route with url_token: true;"
            + " send it in an Authorization header");
  }
}
