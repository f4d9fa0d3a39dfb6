package io.headwater.zerobus.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspaceSettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "dbc-12ab.cloud.databricks.com",
        " https://dbc-12ab.cloud.databricks.com/\n",
        "HTTPS://DBC-12AB.Cloud.Databricks.com:443",
        "dbc-12ab.cloud.databricks.com:443/?o=123",
        "dbc-12ab.cloud.databricks.com.",
        "https://dbc-12ab.cloud.databricks.com/explore/data/main?o=123&q={a|b}#tab"
      })
  void readsAWorkspaceAsItIsPasted(String text) {
    assertThat(WorkspaceSettings.parseWorkspaceUrl(text))
        .hasToString("https://dbc-12ab.cloud.databricks.com");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "acme-prod.cloud.databricks.com",
        "accounts-payable.cloud.databricks.com",
        "dbc-dp-123.cloud.databricks.com",
        "acme.cloud.databricks.us",
        "adb-123.3.azuredatabricks.net",
        "adb-123.3.privatelink.azuredatabricks.net",
        "adb-123.3.databricks.azure.cn",
        "123.3.gcp.databricks.com",
        "databricks.example.com:8443",
        "accounts.example.com",
        "localhost:8443"
      })
  void takesAWorkspaceOfAnyCloudAndAProxy(String host) {
    assertThat(WorkspaceSettings.parseWorkspaceUrl(host + "/?o=123"))
        .hasToString("https://" + host);
  }

  @ParameterizedTest
  @CsvSource({
    "acme.databricks.com/?o=123, custom",
    "https://Acme.Databricks.com./explore/data?o=123#tab, custom",
    "acme.databricks.com, custom",
    "acme.azuredatabricks.net/?o=123, custom",
    "acme.gcp.databricks.com:443/?o=123, custom",
    "westeurope.azuredatabricks.net/?o=123, regional",
    "chinaeast2.databricks.azure.cn, regional",
    "accounts.azuredatabricks.net/workspaces/123, account console",
    "accounts.gcp.databricks.com, account console",
    "accounts-dod.cloud.databricks.mil, account console",
    "pumps-123.aws.databricksapps.com, no workspace",
    "https://portal.azure.com/#@acme/resource, no workspace"
  })
  void asksForTheWorkspacesOwnUrl(String text, String cause) {
    assertThatThrownBy(() -> WorkspaceSettings.parseWorkspaceUrl(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(cause, "give the workspace's own URL");
  }

  @ParameterizedTest
  @CsvSource({
    "123.zerobus.us-west-2.cloud.databricks.com,"
        + " https://123.zerobus.us-west-2.cloud.databricks.com",
    "HTTPS://123.Zerobus.eastus.azuredatabricks.net:443/,"
        + " https://123.zerobus.eastus.azuredatabricks.net",
    "123.relay.example.com:8443, https://123.relay.example.com:8443",
    "http://127.0.0.1:4000/, http://127.0.0.1:4000",
    "http://LOCALHOST:4000, http://localhost:4000",
    "hub.example.com:4317, https://hub.example.com:4317",
    "192.0.2.1:4317, https://192.0.2.1:4317",
    "http://[::1]:4000, http://[::1]:4000"
  })
  void readsAnEndpointAsItIsPasted(String text, String url) {
    assertThat(WorkspaceSettings.parseEndpoint(text)).hasToString(url);
  }

  @ParameterizedTest
  @CsvSource({
    "zerobus.us-west-2.cloud.databricks.com, give"
        + " WORKSPACE_ID.zerobus.us-west-2.cloud.databricks.com",
    "dbc-12ab.zerobus.us-west-2.cloud.databricks.com, give"
        + " WORKSPACE_ID.zerobus.us-west-2.cloud.databricks.com",
    "https://dbc-12ab.cloud.databricks.com, 'is the workspace, not its Zerobus endpoint'",
    "https://dbc-12ab.cloud.databricks.com/?o=987, Your workspace id is 987",
    "adb-654.3.azuredatabricks.net, Your workspace id is 654",
    "654.3.gcp.databricks.com, 'is the workspace, not its Zerobus endpoint'",
    "192.0.2.1, does not start with the workspace id",
    "1234567890, give WORKSPACE_ID.zerobus.REGION.DOMAIN",
    "<workspace-id>.zerobus.us-west-2.cloud.databricks.com, not a host or a URL",
    "http://123.zerobus.us-west-2.cloud.databricks.com, give https://123.zerobus",
    "http://127.0.0.1.example.com, only on loopback",
    "http://localhost.example.com, only on loopback",
    "http://[::127.0.0.1], only on loopback",
    "grpc://123.zerobus.us-west-2.cloud.databricks.com, https:// URL",
    "123.zerobus.us-west-2.cloud.databricks.com:70000, from 1 to 65535",
    "'', not a host or a URL"
  })
  void explainsAWrongEndpoint(String text, String explanation) {
    assertThatThrownBy(() -> WorkspaceSettings.parseEndpoint(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(explanation);
  }

  @ParameterizedTest
  @CsvSource({
    "123.zerobus.us-west-2.cloud.databricks.com, is a Zerobus endpoint",
    "https://accounts.cloud.databricks.com, is the account console",
    "http://dbc-12ab.cloud.databricks.com, only on loopback",
    "https://me:hunter2@dbc-12ab.cloud.databricks.com, belong in client_id",
    "https://me:hunter2 @dbc-12ab.cloud.databricks.com, not a host or a URL"
  })
  void explainsAWrongWorkspace(String text, String explanation) {
    assertThatThrownBy(() -> WorkspaceSettings.parseWorkspaceUrl(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(explanation)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void hidesTheSecret() {
    URI url = URI.create("http://localhost:1");
    assertThat(new WorkspaceSettings(url, url, "writer", "hunter2").toString())
        .contains("writer")
        .doesNotContain("hunter2");
  }
}
