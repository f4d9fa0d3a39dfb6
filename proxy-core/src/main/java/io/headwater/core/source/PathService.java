package io.headwater.core.source;

import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import java.util.List;

/** A protocol with its own paths on the HTTP listener. The listener does all but parse bodies. */
public interface PathService {
  record Reply(String contentType, byte[] body) {}

  /**
   * A POST, with its body decompressed.
   *
   * @param contentType as sent, or empty
   * @param headers the table header, if there is one
   */
  record Request(String path, String contentType, List<Header> headers, byte[] body) {}

  /** The service's paths. Each takes POST, and is matched exactly. */
  List<String> paths();

  /**
   * Adds a request's records to an intake, on a worker thread. If it throws, nothing is committed.
   *
   * @return the reply to send with status 200, once the commit has succeeded
   */
  Reply add(Request request, Intake intake) throws Refusal;

  /** The reply's body for any error on one of the service's paths. */
  Reply error(String contentType, int status, String message);
}
