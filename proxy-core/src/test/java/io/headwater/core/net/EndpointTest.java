package io.headwater.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Address;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointTest {
  @ParameterizedTest
  @CsvSource({"127.0.0.1, false, true", "0.0.0.0, false, false", "0.0.0.0, true, true"})
  void secretsCrossANetworkInTheClearOnlyIfTheConfigSaysSo(
      String host, boolean plaintextSecrets, boolean takesSecrets) {
    Endpoint endpoint = new Endpoint(new Address(host, 0), null, false, plaintextSecrets);

    assertThat(endpoint.signInRules().takesSecrets()).isEqualTo(takesSecrets);
  }
}
