package io.headwater.system.speed;

import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The gateway beside its peers. It measures, so only {@code system-tests/benchmark} runs it. A
 * record that does not arrive fails it; a missed target is marked in the table.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 1, unit = TimeUnit.HOURS)
class SpeedBenchmark {
  private static final Report REPORT = new Report();

  @RegisterExtension
  static final TestWatcher FAILURES =
      new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext part, Throwable cause) {
          REPORT.failed(part.getRequiredTestMethod().getName());
        }
      };

  @TempDir Path scratch;

  static Stream<Duration> delays() {
    return Stream.of(System.getProperty("delays", "5,0,20").split(","))
        .map(millis -> Duration.ofMillis(Long.parseLong(millis.strip())));
  }

  @AfterAll
  static void write() throws IOException {
    REPORT.write(Program.CHECKOUT.resolve("system-tests/target/benchmark"));
  }

  @ParameterizedTest
  @MethodSource("delays")
  @Order(1)
  void mqtt(Duration delay) throws Exception {
    new MqttComparison(scratch, delay, REPORT).run();
  }

  @ParameterizedTest
  @MethodSource("delays")
  @Order(2)
  void kafka(Duration delay) throws Exception {
    new KafkaComparison(scratch, delay, REPORT).run();
  }

  @ParameterizedTest
  @MethodSource("delays")
  @Order(3)
  void rest(Duration delay) throws Exception {
    new RestComparison(scratch, delay, REPORT).run();
  }

  @ParameterizedTest
  @MethodSource("delays")
  @Order(4)
  void drain(Duration delay) throws Exception {
    new DrainComparison(scratch, delay, REPORT).run();
  }

  @Test
  void expressions() throws Exception {
    new ExpressionComparison(scratch, REPORT).run();
  }

  @Test
  void meteredBytes() throws Exception {
    new BacklogBytes(scratch, REPORT).run();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20, 100})
  void meteredMemory(int tables) throws Exception {
    new MeteredMemory(scratch, REPORT).run(tables);
  }

  @Test
  void acks() throws Exception {
    new AckTimes(scratch, REPORT).run();
  }

  @Test
  void wear() throws Exception {
    new DiskWrites(scratch, REPORT).run();
  }

  @Test
  void backlog() throws Exception {
    new Scaling(scratch, REPORT).backlog();
  }

  @Test
  void tables() throws Exception {
    new Scaling(scratch, REPORT).tables();
  }

  @Test
  void connections() throws Exception {
    new Scaling(scratch, REPORT).connections();
  }
}
