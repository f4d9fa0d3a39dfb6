package io.headwater.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestGateway;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueriesTest {
  @Test
  void aGetIsReadAsAFormAndNeedsAField() throws IOException {
    try (HttpGateway gateway = new HttpGateway(new MemoryFixture(), Limits.DEFAULTS)) {
      for (String empty : List.of("/ID=st1&tempf=41.2", "/a?", "/a?&&")) {
        assertThat(get(gateway, empty)).startsWith("400 ").contains("no fields");
      }
      assertThat(get(gateway, "/a?t=1&t=2")).startsWith("400 ").contains("comes twice");
      assertThat(get(gateway, "/a?s=%B0")).startsWith("400 ").contains("charset");
      assertThat(get(gateway, "/a?t=21.5&s=%C3%A9+%26%2B")).startsWith("200 ");
      assertThat(gateway.store().payloads(TestGateway.TABLE))
          .containsExactly("{\"t\":21.5,\"s\":\"é &+\"}");
    }
  }

  private static String get(HttpGateway gateway, String tail) throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      return client.write("GET /ingest/button" + tail + " HTTP/1.0\r\n\r\n").reply();
    }
  }
}
