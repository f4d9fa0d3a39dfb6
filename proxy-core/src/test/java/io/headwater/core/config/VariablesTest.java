package io.headwater.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariablesTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("SET", "set", "EMPTY", "", "site", "outer", "TRICKY", "${SET}");
  private static final String VARS =
      """
      vars:
        site: "${SITE:-north}"
        SET: "${SET}-again"
        folder: "/srv/${site}"
        unused: "${UNSET}"
        early: "${late:-x}"
        late: !literal "${late}"
      """;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ${site}                    | north
          ${folder}/a                | /srv/north/a
          ${SET}                     | set-again
          ${SET:-other}              | set-again
          ${EMPTY:-other}            | other
          a${EMPTY}b${UNSET:-}c      | abc
          ${UNSET:-tcp://h:1/?a=b-c} | tcp://h:1/?a=b-c
          ${TRICKY}                  | ${SET}
          ${late}                    | ${late}
          $${site:-x}                | ${site:-x}
          """)
  void aValueReadsVarsThenTheEnvironmentThenItsDefault(String written, String value)
      throws Exception {
    assertThat(read(VARS + "key: '" + written + "'")).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ${unused}        | :5: the environment variable UNSET is not set
          ${early}         | :6: a var reads only the vars before it
          ${UNSET-x}       | :8: write a variable as
          ${UNSET:=x}      | :8: write a variable as
          ${UNSET:-${SET}} | with no braces in the default
          ${UNSET:-x       | :8: write a variable as
          ${UNSET:-}       | key has no value
          """)
  void anythingElseIsAnErrorAtItsLine(String written, String error) {
    assertThatThrownBy(() -> read(VARS + "key: '" + written + "'")).hasMessageContaining(error);
  }

  @Test
  void varsThatDoubleEachOtherAreBounded() {
    StringBuilder vars = new StringBuilder("key: ${v20}\nvars:\n  v0: x\n");
    for (int i = 1; i <= 20; i++) {
      vars.append("  v%d: ${v%d}${v%<d}\n".formatted(i, i - 1));
    }

    assertThatThrownBy(() -> read(vars.toString())).hasMessageContaining("a var has at most");
  }

  @Test
  void anIncludedFileMaySetTheVarsAndAVarMayChooseTheFile() throws Exception {
    Files.writeString(directory.resolve("north.yaml"), "vars: {plc: 10.0.0.5}");

    assertThat(read("key: ${plc}\ninclude: ${site}.yaml\nvars: {site: north}"))
        .isEqualTo("10.0.0.5");
  }

  @ParameterizedTest
  @CsvSource({"${fixed}, true", "${UNSET:-abc}, true", "${outer}, false", "${SET}, false"})
  void aFileHoldsASecretThatIsWrittenInAVarOrAsADefault(String written, boolean holds)
      throws Exception {
    ConfigFile file = file("vars: {fixed: abc, outer: '${SET}'}\npassword: '" + written + "'");

    file.root().secret("password");

    assertThat(file.withSecrets()).hasSize(holds ? 1 : 0);
  }

  private String read(String yaml) throws IOException, ConfigException {
    return file(yaml).root().require("key", Function.identity());
  }

  private ConfigFile file(String yaml) throws IOException {
    return new ConfigFile(Files.writeString(directory.resolve("main.yaml"), yaml), ENVIRONMENT);
  }
}
