package io.headwater.rest;

import io.headwater.core.model.Protocol;
import io.headwater.core.source.Listener;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.SourceType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** {@code protocol: http}. Its listeners share one memory of idempotency keys. */
public final class HttpSourceType implements SourceType {
  @Override
  public ListenerKind listenerKind() {
    return new ListenerKind(Protocol.HTTP, 8080, List.of());
  }

  @Override
  public SourceConfig read(Input input) {
    return new HttpConfig(input.listenerConfigs());
  }

  private record HttpConfig(List<ListenerConfig> ports) implements SourceConfig {
    @Override
    public List<Listener> createListeners(SourceContext context) throws IOException {
      List<Listener> listeners = new ArrayList<>();
      if (!ports.isEmpty()) {
        IdempotencyKeys keys = IdempotencyKeys.load(context.ingest());
        for (ListenerConfig port : ports) {
          listeners.add(
              context.listener(
                  port, new RestProtocol(keys, context.httpServices(), context.tableSchemas())));
        }
      }
      return listeners;
    }
  }
}
