package io.headwater.core.source;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.net.ListenerPort;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The resources that a running gateway gives to its sources. */
public interface SourceContext {
  Ingest ingest();

  MachineClock clock();

  /** The TLS, sign-in and connection limit of one listener. Blocks, to read its certificate. */
  ListenerPort port(ListenerConfig listener) throws IOException;

  /** A listener that speaks a protocol on that port. Blocks, as {@link #port} does. */
  default Listener listener(ListenerConfig config, SocketProtocol speaks) throws IOException {
    return new SocketListener(ingest(), port(config), speaks);
  }

  /** The paths that other types add to the HTTP listeners. */
  List<PathService> httpServices();

  TableSchemas tableSchemas();

  /** Keeps an object that a type makes at the start, for the connectors that it makes later. */
  <T> void share(Class<T> type, T shared);

  <T> @Nullable T shared(Class<T> type);
}
