package io.headwater.opcua;

import static io.headwater.opcua.SourceRig.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.source.SourceType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpcUaConfigTest {
  private static final String URL = "url: opc.tcp://plc:4840";

  @TempDir private Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: http://plc:4840                      | write opc.tcp://HOST:4840
          url: opc.tcp://ada:secret@plc             | no user or password
          nodes: {a: Tank.Level}                    | write a node's id
          nodes: {a: "ns=70000;i=1"}                | write a node's id
          nodes: {a: "ns=2;i=-1"}                   | write a node's id
          nodes: {a: "ns=2;i=4294967296"}           | write a node's id
          nodes: {a: "ns=2;s="}                     | write a node's id
          nodes: {a: "svr=1;ns=2;i=1"}              | write a node's id
          nodes: ["ns=2;i=1"]                       | `key: value` pairs
          security: off                             | sign_and_encrypt
          security_policy: None                     | Basic256Sha256
          security: none && security_policy: Basic256 | has no use with `security: none`
          username: ada                             | needs either password or password_file
          password: secret                          | needs the key username
          username: ada && password: secret && user_certificate: {cert: a, key: b} | not both
          server_fingerprint: abc                   | 64 hex digits
          queue_size: 1                             | queue_size cannot be
          """)
  void refusesAMistakeWithItsLine(String lines, String advice) {
    String keys = (lines.startsWith("url") ? "" : URL + " && ") + lines;

    assertThatThrownBy(() -> SourceRig.read(directory, keys.split(" && ")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(advice)
        .hasMessageMatching("(?s).*test.yaml:\\d.*")
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource({
    "opc.tcp://plc, opc.tcp://plc:4840",
    "OPC.TCP://10.0.0.6:49320/UA/Server, opc.tcp://10.0.0.6:49320/UA/Server",
    "opc.tcp://[fd00::6]:4841/, opc.tcp://[fd00::6]:4841/"
  })
  void readsAUrl(String written, String used) throws Exception {
    assertThat(SourceRig.read(directory, "url: \"" + written + "\"").peer()).isEqualTo(used);
  }

  @Test
  void equalKeysMakeEqualSettingsThatShowNoPassword() throws Exception {
    String[] keys = {URL, "username: ada", "password: hunter2", nodes("a", "b")};
    OpcUaSourceConfig config = SourceRig.read(directory, keys);

    assertThat(config).isEqualTo(SourceRig.read(directory, keys));
    assertThat(config.toString()).doesNotContain("hunter2");
    keys[2] = "password: other";
    assertThat(config).isNotEqualTo(SourceRig.read(directory, keys));
  }

  @Test
  void aConfigWithNoSuchSourceNeedsNoClassOfMilo() throws Exception {
    URL[] classes = {OpcUaSourceType.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader withoutMilo =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.matches("(org.eclipse.milo|org.bouncycastle|io.headwater.opcua).*")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (URLClassLoader loader = new URLClassLoader(classes, withoutMilo)) {
      SourceType type =
          (SourceType)
              loader.loadClass(OpcUaSourceType.class.getName()).getConstructor().newInstance();

      assertThat(type.read(new SourceType.Input(null, "gw", List.of(), List.of())).connectors())
          .isEmpty();
    }
  }
}
