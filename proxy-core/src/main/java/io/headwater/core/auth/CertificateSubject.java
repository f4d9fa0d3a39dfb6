package io.headwater.core.auth;

import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/**
 * What a sender's certificate says of its client.
 *
 * @param client the common name; empty unless there is exactly one
 * @param isFromSite whether it is good only while its client lists it. The mark is in the signed
 *     subject, so a removed client's certificate stays revoked when the name is used again.
 */
public record CertificateSubject(String client, boolean isFromSite) {
  /** The organizational unit of every certificate that {@code tls issue} makes. */
  public static final String SITE_UNIT = "Headwater device";

  static CertificateSubject of(X509Certificate certificate) {
    try {
      List<Rdn> parts = new LdapName(certificate.getSubjectX500Principal().getName()).getRdns();
      List<String> names = values(parts, "CN");
      return new CertificateSubject(
          names.size() == 1 ? names.get(0) : "", values(parts, "OU").contains(SITE_UNIT));
    } catch (InvalidNameException e) {
      return new CertificateSubject("", false);
    }
  }

  private static List<String> values(List<Rdn> parts, String type) {
    return parts.stream()
        .filter(part -> part.getType().equals(type))
        .map(part -> part.getValue().toString())
        .toList();
  }
}
