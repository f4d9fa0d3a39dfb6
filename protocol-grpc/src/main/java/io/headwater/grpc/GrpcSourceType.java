package io.headwater.grpc;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.TableName;
import io.headwater.core.source.Listener;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.PathService;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.SourceType;
import io.headwater.grpc.otlp.OtlpGrpcService;
import io.headwater.grpc.otlp.OtlpHttpService;
import io.headwater.grpc.otlp.OtlpTables;
import io.headwater.grpc.server.GrpcProtocol;
import io.headwater.grpc.server.GrpcService;
import io.headwater.grpc.zerobus.ZerobusService;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** {@code protocol: grpc}, with its services: OTLP, which HTTP listeners serve too, and Zerobus. */
public final class GrpcSourceType implements SourceType {
  @Override
  public List<String> topLevelKeys() {
    return List.of("otlp", "proto3_tables", "gateway_clients");
  }

  @Override
  public ListenerKind listenerKind() {
    return new ListenerKind(Protocol.GRPC, 4317, List.of());
  }

  @Override
  public SourceConfig read(Input input) throws ConfigException {
    Section otlp = input.root().section("otlp").allow("traces", "logs", "metrics");
    return new GrpcConfig(
        input.listenerConfigs(),
        new OtlpTables(
            otlp.find("traces", ValueParsers::table),
            otlp.find("logs", ValueParsers::table),
            otlp.find("metrics", ValueParsers::table)),
        input.root().values("proto3_tables", ValueParsers::tablePattern),
        input.root().values("gateway_clients", text -> text));
  }

  /**
   * The settings of the services.
   *
   * @param proto3Tables globs of the tables whose protobuf streams are taken for proto3
   * @param gatewayClients globs of the clients whose system columns are kept
   */
  private record GrpcConfig(
      List<ListenerConfig> ports,
      OtlpTables otlp,
      List<String> proto3Tables,
      List<String> gatewayClients)
      implements SourceConfig {
    @Override
    public List<Listener> createListeners(SourceContext context) throws IOException {
      Ingest ingest = context.ingest();
      List<Listener> listeners = new ArrayList<>();
      for (ListenerConfig port : ports) {
        List<GrpcService> services =
            List.of(
                new OtlpGrpcService(ingest, otlp),
                new ZerobusService(ingest.limits(), new TableGrant(proto3Tables), gatewayClients));
        listeners.add(context.listener(port, new GrpcProtocol(services)));
      }
      return listeners;
    }

    @Override
    public List<PathService> httpServices(Ingest ingest) {
      return List.of(new OtlpHttpService(ingest, otlp));
    }

    @Override
    public Map<String, TableName> tablesByKind() {
      Map<String, TableName> tables = new LinkedHashMap<>();
      tables.put("otel-spans", otlp.traces());
      tables.put("otel-logs", otlp.logs());
      tables.put("otel-metrics", otlp.metrics());
      tables.values().removeIf(Objects::isNull);
      return tables;
    }

    @Override
    public Map<String, Object> fixedSettings() {
      return Map.of("otlp", otlp, "proto3_tables", proto3Tables, "gateway_clients", gatewayClients);
    }
  }
}
