package io.headwater.kafka;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** librdkafka, kafka-python and KafkaJS, each as its own process. */
@Tag("slow")
class OtherClientsTest {
  private static final String PYTHON = "/usr/bin/python3";
  private static final Path CLIENTS = Path.of("src/test/clients");
  private static final List<String> READINGS = KafkaGateway.readings(200);
  private static final Header KEY = Header.of(Envelope.KEY_HEADER, "k");
  private static final Header SITE = Header.of("site", "Köln");

  @TempDir Path directory;
  private KafkaGateway gateway;
  private RecordingProxy tap;

  private record Ended(int status, String output) {}

  @BeforeEach
  void start() throws Exception {
    gateway = new KafkaGateway(new MemoryFixture());
    tap = new RecordingProxy(gateway);
  }

  @AfterEach
  void stop() throws IOException {
    tap.close();
    gateway.close();
  }

  @ParameterizedTest
  @CsvSource({
    "none,acks=all",
    "gzip,acks=1",
    "snappy,acks=all",
    "lz4,acks=all",
    "zstd,acks=all",
    "none,acks=0",
    "none,enable.idempotence=true"
  })
  void kcatProduces(String codec, String setting) throws Exception {
    Ended ended =
        kcat(
            "-P -t "
                + TABLE
                + " -k k -H site=north -X compression.codec="
                + codec
                + " -X "
                + setting);
    assertArrived(ended, codec, KEY, Header.of("site", "north"));
  }

  @ParameterizedTest
  @CsvSource({
    "-C -t main.iot.readings,Topic authorization failed",
    "-C -t main.iot.readings -o 0,Topic authorization failed",
    "-G group main.iot.readings,Headwater serves only producers",
    "-P -t main.iot.readings -X transactional.id=t,Headwater serves only producers"
  })
  void kcatIsRefusedAllElse(String arguments, String message) throws Exception {
    Ended ended = kcat(arguments);
    assertThat(ended.output()).contains(message);
    assertThat(ended.status()).isNotZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
  void kafkaPythonProduces(String codec) throws Exception {
    assertArrived(python(codec, "auto"), codec, KEY, SITE);
  }

  @ParameterizedTest
  @CsvSource({"none,0.8.2", "snappy,0.9", "gzip,0.10.1", "lz4,0.10.1"})
  void kafkaPythonProducesTheOldFormats(String codec, String version) throws Exception {
    assertArrived(python(codec, version), codec, KEY);
  }

  @ParameterizedTest
  @CsvSource({"none,plain", "gzip,idempotent"})
  void kafkaJsProduces(String codec, String mode) throws Exception {
    Needs.program("node");
    Needs.that(
        Files.exists(CLIENTS.resolve("node_modules/kafkajs")), "needs npm install in " + CLIENTS);
    assertArrived(
        run("node", CLIENTS + "/produce.js", tap.address(), TABLE, codec, mode), codec, KEY, SITE);
  }

  private void assertArrived(Ended ended, String codec, Header... headers) {
    assertThat(ended.status()).as(ended.output()).isZero();
    await().atMost(TIMEOUT).untilAsserted(() -> assertThat(gateway.stored()).isEqualTo(READINGS));
    assertThat(tap.codecs()).contains(codec);
    assertThat(gateway.store().records(TABLE))
        .allSatisfy(record -> assertThat(record.envelope().headers()).containsExactly(headers));
  }

  private Ended kcat(String arguments) throws Exception {
    Needs.program("kcat");
    return run(("kcat -b " + tap.address() + " " + arguments).split(" "));
  }

  private Ended python(String codec, String version) throws Exception {
    Needs.that(
        Stream.of("kafka", "lz4", "snappy", "zstandard")
            .allMatch(module -> Files.exists(Path.of("/usr/lib/python3/dist-packages", module))),
        "needs Debian's python3-kafka, python3-lz4, python3-snappy and python3-zstandard");
    return run(PYTHON, CLIENTS + "/produce.py", tap.address(), TABLE, codec, version);
  }

  private Ended run(String... command) throws Exception {
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .redirectInput(Files.write(directory.resolve("input"), READINGS).toFile())
            .redirectOutput(output.toFile())
            .redirectErrorStream(true)
            .start();
    try {
      boolean hasEnded = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      assertThat(hasEnded).as("ended, having said: %s", Files.readString(output)).isTrue();
      return new Ended(process.exitValue(), Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }
}
