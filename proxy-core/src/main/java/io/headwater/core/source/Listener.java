package io.headwater.core.source;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source to which senders connect. Its start fails with a {@link ListenException}. */
public interface Listener extends Source {
  Protocol protocol();

  /** The bound addresses, with their real ports. Valid once the listener has started. */
  List<Address> addresses();

  /**
   * A shell command with which a new user of this machine can send a row. Returns null if the
   * listener needs credentials or TLS, or if no common tool speaks its protocol.
   */
  default @Nullable String sampleCommand(String table, String quotedRow) {
    return null;
  }
}
