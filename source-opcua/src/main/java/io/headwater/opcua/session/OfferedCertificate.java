package io.headwater.opcua.session;

import io.headwater.core.source.plant.PlantSourceConfig.ServerCertificate;
import io.headwater.core.source.plant.SourceException;
import io.headwater.opcua.config.OpcUaSettings;
import io.headwater.opcua.config.SecuritySettings.Mode;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;

/** The certificate of the endpoint that a source would use, for {@code trust}. */
public record OfferedCertificate(
    CertificateStore store, X509Certificate certificate, List<String> description)
    implements ServerCertificate {

  @SuppressWarnings("JavaUtilDate")
  public static OfferedCertificate fetch(OpcUaSettings settings) throws UaException, IOException {
    EndpointDescription endpoint = Endpoints.choose(settings);
    if (endpoint.getServerCertificate().isNullOrEmpty()) {
      throw new SourceException("the server shows no certificate with `security: none`", "");
    }
    X509Certificate certificate = Endpoints.certificateOf(endpoint);
    CertificateStore store = new CertificateStore(settings);
    List<String> lines = new ArrayList<>();
    if (settings.security().mode() != Mode.NONE) {
      String own = CertificateStore.fingerprint(store.own().certificate());
      lines.add("The server must also trust this source's certificate:");
      lines.add("  " + store.ownFiles().cert());
      lines.add("  " + own);
      lines.add("");
    }
    lines.add("The server at " + settings.url() + " has this certificate:");
    lines.add("Subject: " + certificate.getSubjectX500Principal());
    lines.add("Issuer:  " + certificate.getIssuerX500Principal());
    lines.add("URI:     " + CertificateUtil.getSanUri(certificate).orElse("none"));
    lines.add(
        "Valid:   %s to %s"
            .formatted(
                certificate.getNotBefore().toInstant(), certificate.getNotAfter().toInstant()));
    // A PLC's own tools mostly show this one.
    lines.add(
        "SHA-1:   "
            + HexFormat.of().formatHex(CertificateUtil.thumbprint(certificate).bytesOrEmpty()));
    return new OfferedCertificate(store, certificate, List.copyOf(lines));
  }

  @Override
  public String fingerprint() {
    return CertificateStore.fingerprint(certificate);
  }

  @Override
  public void trust() throws IOException {
    store.trust(certificate);
  }
}
