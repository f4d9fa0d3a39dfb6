package io.headwater.opcua.session;

import io.headwater.core.net.PemFiles;
import io.headwater.opcua.config.SecuritySettings;
import io.headwater.opcua.config.SecuritySettings.KeyFiles;
import java.io.IOException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509KeyManager;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;

/** A certificate with its issuers and its key: the source's own, or its user's. */
public record Identity(KeyPair keyPair, List<X509Certificate> chain) {
  /** Throws for the first unusable file that the settings name. */
  public static void requireUsableFiles(SecuritySettings security) throws IOException {
    if (security.certificate() != null) {
      readApplication(security.certificate());
    }
    if (security.userCertificate() != null) {
      read(security.userCertificate());
    }
  }

  static Identity read(KeyFiles files) throws IOException {
    X509KeyManager keys =
        (X509KeyManager) PemFiles.keys(files.cert(), files.key()).getKeyManagers()[0];
    String[] aliases = keys.getClientAliases("RSA", null);
    if (aliases == null) {
      throw new IOException(files.key() + " is not an RSA key, which OPC UA's policies need");
    }
    List<X509Certificate> chain = List.of(keys.getCertificateChain(aliases[0]));
    return new Identity(
        new KeyPair(chain.get(0).getPublicKey(), keys.getPrivateKey(aliases[0])), chain);
  }

  static Identity readApplication(KeyFiles files) throws IOException {
    Identity identity = read(files);
    if (identity.applicationUri().isEmpty()) {
      throw new IOException(files.cert() + " has no URI as a subjectAltName, which OPC UA needs");
    }
    return identity;
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  String applicationUri() {
    return CertificateUtil.getSanUri(certificate()).orElse("");
  }
}
