package io.headwater.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
  @Test
  void renewedTlsFilesAreUsedOnlyOnceTheyMatch(@TempDir Path directory) throws IOException {
    Certificates certificates = new Certificates(directory.resolve("tls"));
    Tls tls = certificates.server(true);
    AtomicInteger renewals = new AtomicInteger();
    tls.onRenewal(renewals::incrementAndGet);
    Certificates.Pair next = certificates.issue("next");
    Files.copy(
        next.cert(), next.cert().resolveSibling("server.pem"), StandardCopyOption.REPLACE_EXISTING);
    tls.refresh();
    assertThat(renewals).hasValue(0);
    Files.copy(
        next.key(), next.key().resolveSibling("server.key"), StandardCopyOption.REPLACE_EXISTING);
    tls.refresh();
    tls.refresh();
    assertThat(renewals).hasValue(1);
  }
}
