package io.headwater.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.bigquery.standin.BigQueryStandIn;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BigQuerySettingsTest {
  @ParameterizedTest
  @CsvSource({
    "' Storage.Example/ ', https://storage.example:443",
    "https://storage.example:8443/v1, https://storage.example:8443",
    "http://localhost:9060, http://localhost:9060",
    "'http://[::1]:9060', 'http://[::1]:9060'"
  })
  void readsAnEndpointAsPeopleTypeIt(String typed, URI endpoint) {
    assertThat(BigQuerySettings.parseEndpoint(typed)).isEqualTo(endpoint);
  }

  @ParameterizedTest
  @CsvSource({
    "http://storage.example, loopback",
    "http://127.0.0.1.example, loopback",
    "http://localhost.example, loopback",
    "http://[::127.0.0.1], loopback",
    "https://me:secret@storage.example, no user name",
    "bigquery.googleapis.com, REST API",
    "storage.example:0, port",
    "two words, not a host"
  })
  void refusesAnEndpoint(String typed, String reason) {
    assertThatThrownBy(() -> BigQuerySettings.parseEndpoint(typed)).hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          secret                                                  | not JSON
          ["secret"]                                              | not a service account
          {"type":"authorized_user","refresh_token":"secret"}     | authorized_user
          {"type":"service_account","private_key":"secret"}       | no client_email
          {"type":"service_account","client_email":"a","private_key_id":"1","private_key":"secret"} | damaged
          """)
  void refusesCredentialsWithoutShowingThem(String json, String reason) {
    assertThatThrownBy(() -> ServiceAccountKey.parse(json))
        .hasMessageContaining(reason)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  @Test
  void takesAKeyOnlyIfItsTokensComeSafely() throws GeneralSecurityException {
    byte[] der = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    JsonObject key =
        JsonObject.of(
                "type", "service_account", "client_email", "a@b.invalid", "private_key_id", "1")
            .put("private_key", Base64.getEncoder().encodeToString(der));
    assertThat(ServiceAccountKey.parse(key.encode())).hasToString("a@b.invalid");
    key.put("token_uri", "http://tokens.example/token");
    assertThatThrownBy(() -> ServiceAccountKey.parse(key.encode()))
        .hasMessageContaining("token_uri");
  }

  @Test
  void twoReadingsOfAKeyAreEqualSoThatAReloadKeepsTheConnection() {
    try (BigQueryStandIn standIn = BigQueryStandIn.start()) {
      ServiceAccountKey key = ServiceAccountKey.parse(standIn.keyJson());
      assertThat(ServiceAccountKey.parse(standIn.keyJson())).isEqualTo(key);
      String otherKey = standIn.keyJson().replace("gateway@", "other@");
      assertThat(ServiceAccountKey.parse(otherKey)).isNotEqualTo(key);
    }
  }
}
