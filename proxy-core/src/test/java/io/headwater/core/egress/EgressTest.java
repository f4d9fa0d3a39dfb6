package io.headwater.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only asks which proxy would be used; nothing connects. */
class EgressTest {
  @ParameterizedTest
  @CsvSource({
    ".inside.example, https://db.inside.example,  false",
    ".inside.example, https://DB.Inside.Example,  false",
    ".inside.example, https://db.outside.example, true",
    "'',              https://db.outside.example., true"
  })
  void exemptsOnlyTheHostsInNoProxy(String noProxy, URI url, boolean proxied) throws IOException {
    Egress egress =
        new Egress(Map.of("https_proxy", "127.0.0.1:3128", "no_proxy", noProxy), UplinkMeter.NONE);

    assertThat(egress.proxyFor(url) != null).isEqualTo(proxied);
  }
}
