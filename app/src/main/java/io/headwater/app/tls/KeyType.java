package io.headwater.app.tls;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;

/** The kinds of key that small devices' TLS libraries have: P-256, or else RSA of 2048 bits. */
public enum KeyType {
  EC,
  RSA;

  private static final int RSA_BITS = 2048;

  static KeyType of(Key key) {
    return key.getAlgorithm().equals("RSA") ? RSA : EC;
  }

  KeyPair generate() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(name());
    generator.initialize(
        this == EC
            ? new ECGenParameterSpec("secp256r1")
            : new RSAKeyGenParameterSpec(RSA_BITS, RSAKeyGenParameterSpec.F4));
    return generator.generateKeyPair();
  }

  String signatureAlgorithm() {
    return this == EC ? "SHA256withECDSA" : "SHA256withRSA";
  }
}
