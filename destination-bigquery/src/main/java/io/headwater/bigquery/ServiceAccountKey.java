package io.headwater.bigquery;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.text.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;

/** A service account's key file. No message and no {@code toString} shows the private key. */
public record ServiceAccountKey(String email, String keyId, PrivateKey privateKey, URI tokenUri) {
  private static final String HOW =
      "; give the JSON that `gcloud iam service-accounts keys create` writes";
  private static final String GOOGLE_TOKENS = "https://oauth2.googleapis.com/token";

  /**
   * Reads a key file's text. Other kinds of credentials can name programs to run, and are refused.
   *
   * @throws IllegalArgumentException with a message that says what is valid
   */
  public static ServiceAccountKey parse(String text) {
    JsonNode json;
    try {
      json = new ObjectMapper().readTree(text);
    } catch (JsonProcessingException e) {
      // The parser's message would quote the key.
      throw new IllegalArgumentException("the credentials are not JSON" + HOW);
    }
    String type = json.path("type").asText();
    if (type.equals("service_account")) {
      return new ServiceAccountKey(
          Text.printable(require(json, "client_email")),
          require(json, "private_key_id"),
          parsePem(require(json, "private_key")),
          parseTokenUri(json.path("token_uri").asText(GOOGLE_TOKENS)));
    }
    throw new IllegalArgumentException(
        type.matches("[a-z_]{1,40}")
            ? "the credentials are of the type "
                + Text.quote(type)
                + ", not a service account's key; name their file in"
                + " GOOGLE_APPLICATION_CREDENTIALS instead"
            : "the credentials are not a service account's key" + HOW);
  }

  private static String require(JsonNode json, String field) {
    String value = json.path(field).textValue();
    if (value == null || value.isBlank()) {
      throw new IllegalArgumentException("the credentials have no " + field + HOW);
    }
    return value;
  }

  private static PrivateKey parsePem(String pem) {
    try {
      byte[] der = Base64.getDecoder().decode(pem.replaceAll("-----[A-Z ]+-----|\\s", ""));
      return KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(der));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException("the credentials' private_key is damaged" + HOW);
    }
  }

  private static URI parseTokenUri(String text) {
    String rule = "the credentials' token_uri must be https://, or http:// on loopback";
    try {
      URI url = new URI(text);
      if (!BigQuerySettings.isSafe(url)) {
        throw new IllegalArgumentException(rule);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(rule);
    }
  }

  @Override
  public String toString() {
    return email;
  }
}
