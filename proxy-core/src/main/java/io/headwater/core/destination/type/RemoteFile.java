package io.headwater.core.destination.type;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A file that is read over HTTP, and the credentials that go to its URL alone. Implement it as a
 * record whose text shows no secret: a reload starts afresh when the new one is not equal.
 */
public interface RemoteFile {
  /** The URL, whose query may hold a secret. */
  URI url();

  /** What the operator calls the file, with no secret. */
  String name();

  /** False if the server is known to ignore If-None-Match and If-Modified-Since. */
  boolean takesConditionalGet();

  /** Contacts nothing. */
  Login login(Egress egress, Duration timeout);

  /** What to do when the server answers 401, 403 or 404, in one sentence. */
  String accessAdvice();

  /** The source of a request's Authorization header. */
  @FunctionalInterface
  interface Login {
    /**
     * The header's value, or null for none. Blocks.
     *
     * @param refused a value that the server has just refused, which is renewed if it can be
     */
    @Nullable String authorization(@Nullable String refused) throws DeliveryFailure;
  }
}
