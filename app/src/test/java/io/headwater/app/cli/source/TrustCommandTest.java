package io.headwater.app.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.source.plant.PlantSourceConfig.ServerCertificate;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class TrustCommandTest {
  private final StringWriter shown = new StringWriter();
  private boolean isTrusted;

  private final ServerCertificate certificate =
      new ServerCertificate() {
        @Override
        public List<String> description() {
          return List.of("Subject: PLC\nSHA-256: forged");
        }

        @Override
        public String fingerprint() {
          return "ab12cd";
        }

        @Override
        public void trust() {
          isTrusted = true;
        }
      };

  @ParameterizedTest
  @CsvSource({"plc, yes", "plc --yes, no", "plc --fingerprint AB:12:CD, no"})
  void trustsWhatTheOperatorVouchesFor(String arguments, String answer) throws IOException {
    review(arguments, answer);

    assertThat(isTrusted).isTrue();
    assertThat(shown.toString().lines())
        .filteredOn(line -> line.startsWith("SHA-256"))
        .containsExactly("SHA-256: ab12cd");
  }

  @ParameterizedTest
  @CsvSource({
    "plc, no",
    "plc, ''",
    "plc --fingerprint ab12, yes",
    "plc --fingerprint ab12ce --yes, yes"
  })
  void trustsNothingElse(String arguments, String answer) {
    assertThatThrownBy(() -> review(arguments, answer)).hasMessageContaining("nothing was trusted");

    assertThat(isTrusted).isFalse();
  }

  private void review(String arguments, String answer) throws IOException {
    TrustCommand command = new TrustCommand();
    PrintWriter terminal = new PrintWriter(shown, true);
    new CommandLine(command).setOut(terminal).setErr(terminal).parseArgs(arguments.split(" "));
    InputStream keyboard = System.in;
    System.setIn(new ByteArrayInputStream(answer.getBytes(UTF_8)));
    try {
      command.review(certificate);
    } finally {
      System.setIn(keyboard);
    }
  }
}
