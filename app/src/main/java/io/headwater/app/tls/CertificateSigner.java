package io.headwater.app.tls;

import com.google.common.net.InetAddresses;
import io.headwater.core.auth.CertificateSubject;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Makes certificates with the extensions that strict verifiers require. Each serves one purpose, so
 * a device cannot pose as the gateway.
 */
record CertificateSigner(X509Certificate ca, PrivateKey key) {
  /** RFC 5280's longest common name. */
  static final int MAX_NAME_CHARS = 64;

  private static final int SERIAL_BITS = 127;

  static CertificateSigner newCa(KeyType type) throws IOException, GeneralSecurityException {
    KeyPair pair = type.generate();
    // A device that trusts several sites' CAs looks each up by its name.
    byte[] id = keyId(pair.getPublic()).getKeyIdentifier();
    X500Name name = name("Headwater site", "Site CA " + HexFormat.of().formatHex(id, 0, 6));
    X509v3CertificateBuilder builder =
        builder(name, name, pair.getPublic(), Validity.ALWAYS)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return new CertificateSigner(sign(builder, pair.getPrivate()), pair.getPrivate());
  }

  X509Certificate forGateway(List<String> hosts, PublicKey subject, Validity validity)
      throws IOException, GeneralSecurityException {
    List<GeneralName> names = new ArrayList<>();
    List<GeneralName> addresses = new ArrayList<>();
    for (String host : hosts) {
      boolean isAddress = InetAddresses.isInetAddress(host);
      if (isAddress) {
        addresses.add(new GeneralName(GeneralName.iPAddress, host));
      }
      // mbedTLS 2 and BearSSL compare an address as text, and only with DNS names.
      if (!host.contains(":")) {
        (isAddress ? addresses : names).add(new GeneralName(GeneralName.dNSName, host));
      }
    }
    names.addAll(addresses);
    String common = hosts.get(0).length() > MAX_NAME_CHARS ? "gateway" : hosts.get(0);
    X509v3CertificateBuilder builder =
        leaf(name("Headwater gateway", common), subject, validity, KeyPurposeId.id_kp_serverAuth)
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(names.toArray(GeneralName[]::new)));
    return sign(builder, key);
  }

  X509Certificate forDevice(String client, PublicKey subject, Validity validity)
      throws IOException, GeneralSecurityException {
    X500Name name = name(CertificateSubject.SITE_UNIT, client);
    return sign(leaf(name, subject, validity, KeyPurposeId.id_kp_clientAuth), key);
  }

  private X509v3CertificateBuilder leaf(
      X500Name name, PublicKey subject, Validity validity, KeyPurposeId purpose)
      throws IOException, GeneralSecurityException {
    X509CertificateHolder issuer = new JcaX509CertificateHolder(ca);
    // An operator's own CA may have worked out its id in another way, or have none.
    SubjectKeyIdentifier stated = SubjectKeyIdentifier.fromExtensions(issuer.getExtensions());
    byte[] issuerId = (stated == null ? keyId(ca.getPublicKey()) : stated).getKeyIdentifier();
    int usage = KeyType.of(subject) == KeyType.RSA ? KeyUsage.keyEncipherment : 0;
    return builder(issuer.getSubject(), name, subject, validity)
        .addExtension(Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(issuerId))
        .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature | usage))
        .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purpose));
  }

  private static X509v3CertificateBuilder builder(
      X500Name issuer, X500Name name, PublicKey subject, Validity validity)
      throws IOException, GeneralSecurityException {
    return new X509v3CertificateBuilder(
            issuer,
            new BigInteger(SERIAL_BITS, new SecureRandom()).add(BigInteger.ONE),
            Date.from(validity.from()),
            Date.from(validity.until()),
            Locale.ENGLISH,
            name,
            SubjectPublicKeyInfo.getInstance(subject.getEncoded()))
        .addExtension(Extension.subjectKeyIdentifier, false, keyId(subject));
  }

  private static X509Certificate sign(X509v3CertificateBuilder builder, PrivateKey key)
      throws GeneralSecurityException {
    try {
      JcaContentSignerBuilder signer =
          new JcaContentSignerBuilder(KeyType.of(key).signatureAlgorithm());
      return new JcaX509CertificateConverter().getCertificate(builder.build(signer.build(key)));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static X500Name name(String unit, String common) {
    return new X500NameBuilder().addRDN(BCStyle.OU, unit).addRDN(BCStyle.CN, common).build();
  }

  private static SubjectKeyIdentifier keyId(PublicKey key) throws GeneralSecurityException {
    return new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key);
  }
}
