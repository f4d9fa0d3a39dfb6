package io.headwater.rest;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.source.PathService;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all connections of one listener share. */
record HttpContext(
    Ingest ingest,
    ListenerPort listenerPort,
    List<PathService> services,
    HttpSignIn signIn,
    TokenEndpoint tokens,
    RequestSubmitter submitter) {

  @Nullable PathService serviceAt(@Nullable String path) {
    for (PathService service : services) {
      if (path != null && service.serves(path)) {
        return service;
      }
    }
    return null;
  }
}
