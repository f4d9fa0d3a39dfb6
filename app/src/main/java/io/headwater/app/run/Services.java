package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.PathService;
import io.headwater.grpc.GrpcService;
import io.headwater.grpc.otlp.OtlpGrpc;
import io.headwater.grpc.otlp.OtlpHttp;
import io.headwater.grpc.otlp.OtlpTables;
import io.headwater.grpc.zerobus.ZerobusService;
import java.util.List;

/** The protocols that live on another's listener. */
final class Services {
  private Services() {}

  static List<GrpcService> grpc(Ingest ingest, Config config) {
    return List.of(
        new OtlpGrpc(ingest, config.otlp()),
        new ZerobusService(ingest.limits(), new TableGrant(config.proto3Tables())));
  }

  static List<PathService> http(Ingest ingest, OtlpTables tables) {
    return List.of(new OtlpHttp(ingest, tables));
  }
}
