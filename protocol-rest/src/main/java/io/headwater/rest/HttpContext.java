package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.ingest.Ingest;
import io.vertx.core.Context;

/** What all connections of one listener share. */
record HttpContext(
    Context eventLoop,
    Ingest ingest,
    Authenticator authenticator,
    HttpRoutes routes,
    HttpSignIn signIn,
    TokenEndpoint tokens,
    RequestSubmitter submitter) {}
