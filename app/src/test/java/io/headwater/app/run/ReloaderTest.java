package io.headwater.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.api.AdminApi;
import io.headwater.app.config.Config;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.type.DestinationConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloaderTest {

  @TempDir Path directory;

  private OfflineConfig site;

  @BeforeEach
  void open() throws IOException {
    site = new OfflineConfig(directory);
  }

  @AfterEach
  void close() throws IOException {
    site.close();
  }

  @Test
  void saysThatASecretFromTheEnvironmentNeedsARestart() throws Exception {
    try (Gateway gateway = Gateway.start(configure("old", ""), AdminApi::routes)) {
      assertThat(gateway.reload()).contains("Secrets are read anew").doesNotContain("restart");

      configure("${PLANT_SECRET:-new}", "");
      assertThat(gateway.reload()).contains("a new value needs a restart: PLANT_SECRET.");
    }
  }

  @Test
  void aStepThatFailsLateLeavesEveryPartAsItWas() throws Exception {
    Config config = configure("old", "");
    try (Gateway gateway = Gateway.start(config, AdminApi::routes)) {
      RunningDestination delivery = gateway.destinations().get(0);
      DestinationConfig settings = delivery.config();
      Destination destination = delivery.destination().current();
      String routes = gateway.store().shaper().fingerprint();
      // The first Sparkplug route needs the births, which a closed store cannot give.
      configure("new", "{match: 'spBv1.0/#', table: a.b.c, format: sparkplug}");
      gateway.store().queue().close();

      assertThatThrownBy(gateway::reload).hasMessageContaining("the old config stays");

      assertThat(delivery.config()).isSameAs(settings);
      assertThat(delivery.destination().current()).isSameAs(destination);
      assertThat(gateway.store().shaper().fingerprint()).isEqualTo(routes);
      assertThat(gateway.store().rules().config()).isSameAs(config);
    }
  }

  @Test
  void preparedClientsWaitForTheirTurnAndNeverUndoALaterRemoval() throws Exception {
    Config config = configure("old", "");
    OpenStore store = OpenStore.open(config);
    try {
      ClientsFile file = new ClientsFile(config.location());
      Client pump =
          new Client("pump", SecretHash.ofNewSecret("s"), List.of("*"), List.of("#"), List.of());
      file.edit(clients -> clients.put("pump", pump));
      PreparedChange withPump = store.clientList().prepare(List.of());
      assertThat(store.clientList().clients().grantsOf("pump")).isNull();

      file.edit(Map::clear);
      store.clientList().load();
      withPump.apply();

      assertThat(store.clientList().clients().grantsOf("pump")).isNull();
    } finally {
      store.queue().close();
    }
  }

  private Config configure(String secret, String routes) throws Exception {
    return site.configure(secret, "routes: [" + routes + "]");
  }
}
