package io.headwater.core.net;

import io.netty.handler.ssl.ClientAuth;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listener's certificate and its clients' CA, as last read from their files. Thread-safe. */
public final class Tls {
  public static final Set<String> PROTOCOLS = Set.of("TLSv1.2", "TLSv1.3");

  private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

  private final Paths paths;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private volatile Material material;
  private String lastProblem = "";

  /**
   * The paths of the PEM files.
   *
   * @param certificateOptional whether a client may come with no certificate, though there is a CA
   */
  public record Paths(Path cert, Path key, @Nullable Path clientCa, boolean certificateOptional) {}

  private record Material(
      Buffer files,
      KeyManagerFactory keys,
      @Nullable TrustManagerFactory trust,
      List<CertificateEnd> ends) {}

  /** Reads the files. Blocks. An exception names the file and what is wrong with it. */
  public Tls(Paths paths) throws IOException {
    this.paths = paths;
    this.material = load(paths, contents(paths));
  }

  /** Rereads the files if they changed. Blocks. If they are unusable, the old ones stay in use. */
  public synchronized void refresh() {
    try {
      Buffer files = contents(paths);
      if (!files.equals(material.files())) {
        material = load(paths, files);
        listeners.forEach(Runnable::run);
        LOG.info("Using renewed TLS files: cert={}", paths.cert());
      }
      lastProblem = "";
    } catch (IOException e) {
      if (!lastProblem.equals(e.getMessage())) {
        LOG.warn("Keeping the old TLS files: {}", e.getMessage());
      }
      lastProblem = String.valueOf(e.getMessage());
    }
  }

  /** Calls the listener, on any thread, when new connections should use new material. */
  void onRenewal(Runnable listener) {
    listeners.add(listener);
  }

  /** When the certificate in use ends, and when the clients' CA does. */
  public List<CertificateEnd> ends() {
    return material.ends();
  }

  public boolean asksForCertificates() {
    return paths.clientCa() != null;
  }

  ClientAuth clientAuth() {
    if (!asksForCertificates()) {
      return ClientAuth.NONE;
    }
    return paths.certificateOptional() ? ClientAuth.OPTIONAL : ClientAuth.REQUIRE;
  }

  KeyManagerFactory keys() {
    return material.keys();
  }

  /** The trust in the clients' CA, or null if clients are not asked for certificates. */
  public @Nullable TrustManagerFactory trust() {
    return material.trust();
  }

  private static Buffer contents(Paths paths) throws IOException {
    Buffer all = PemFiles.read(paths.cert()).appendBuffer(PemFiles.read(paths.key()));
    return paths.clientCa() == null ? all : all.appendBuffer(PemFiles.read(paths.clientCa()));
  }

  private static Material load(Paths paths, Buffer files) throws IOException {
    Path ca = paths.clientCa();
    return new Material(
        files,
        PemFiles.keys(paths.cert(), paths.key()),
        ca == null ? null : PemFiles.trust(ca),
        PemFiles.ends(paths.cert(), ca));
  }
}
