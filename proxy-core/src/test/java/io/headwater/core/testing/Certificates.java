package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.net.PemFiles;
import io.headwater.core.net.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;

/** A CA and its certificates, made with openssl in a test's directory. */
public final class Certificates {
  private final Path directory;

  /** A certificate and its key. */
  public record Pair(Path cert, Path key) {}

  public Certificates(Path directory) throws IOException {
    Needs.program("openssl");
    this.directory = Files.createDirectories(directory);
    request("ca", "Test CA " + directory.getFileName());
  }

  public Path ca() {
    return directory.resolve("ca.pem");
  }

  /**
   * For a server on loopback or for a client, with this common name. Calling it again renews it.
   */
  public Pair issue(String name) throws IOException {
    return issue(name, "ca");
  }

  /**
   * For a server on loopback, behind two intermediate CAs. The chain is padded to about 4 KB, which
   * is what RSA keys and a public CA's extensions come to.
   */
  public Pair issueChain(String name) throws IOException {
    request("cross", "Cross-signed CA", signedBy("ca", padding(700)));
    request("issuing", "Issuing CA", signedBy("cross", padding(750)));
    Pair pair = issue(name, "issuing", padding(1300));
    for (String ca : List.of("issuing.pem", "cross.pem")) {
      Files.write(
          pair.cert(), Files.readAllBytes(directory.resolve(ca)), StandardOpenOption.APPEND);
    }
    return pair;
  }

  private Pair issue(String name, String ca, String... extensions) throws IOException {
    List<String> all = new ArrayList<>(List.of(extensions));
    all.addAll(List.of("basicConstraints=CA:FALSE", "subjectAltName=DNS:localhost,IP:127.0.0.1"));
    request(name, name, signedBy(ca, all.toArray(String[]::new)));
    return new Pair(directory.resolve(name + ".pem"), directory.resolve(name + ".key"));
  }

  private static String[] signedBy(String ca, String... extensions) {
    List<String> options = new ArrayList<>(List.of("-CA", ca + ".pem", "-CAkey", ca + ".key"));
    for (String extension : extensions) {
      options.addAll(List.of("-addext", extension));
    }
    return options.toArray(String[]::new);
  }

  private static String padding(int bytes) {
    return "nsComment=" + "x".repeat(bytes);
  }

  /** A listener's TLS, which asks for this CA's client certificates if it is mutual. */
  public Tls server(boolean mutual) throws IOException {
    Pair pair = issue("server");
    return new Tls(new Tls.Paths(pair.cert(), pair.key(), mutual ? ca() : null, false));
  }

  /** A client's TLS that trusts this CA, and shows a certificate unless that is null. */
  public SSLContext client(Pair identity) throws IOException, GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        identity == null ? null : PemFiles.keys(identity.cert(), identity.key()).getKeyManagers(),
        PemFiles.trust(ca()).getTrustManagers(),
        null);
    return context;
  }

  private void request(String file, String commonName, String... more) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:P-256",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=" + commonName,
                "-keyout",
                file + ".key",
                "-out",
                file + ".pem"));
    command.addAll(List.of(more));
    Process openssl =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(openssl.getInputStream().readAllBytes(), UTF_8);
    assertThat(openssl.onExit().join().exitValue()).as(output).isZero();
  }
}
