package io.headwater.system.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.rig.GatewayProcess;
import java.util.concurrent.CompletableFuture;

/** The JDK's HTTP client, with one record in each request. */
record HttpPoster(GatewayProcess gateway) implements Client {
  @Override
  public CompletableFuture<?> send(String table, String json) {
    return gateway
        .post(table, json)
        .thenAccept(response -> assertThat(response.statusCode()).isEqualTo(200));
  }

  @Override
  public void close() {
    // The connections belong to a pool that all gateways share.
  }
}
