package io.headwater.opcua.session;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.google.common.primitives.Bytes;
import io.headwater.core.source.plant.SourceException;
import io.headwater.opcua.config.OpcUaSettings;
import io.headwater.opcua.config.SecuritySettings;
import io.headwater.opcua.config.SecuritySettings.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.Security;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.eclipse.milo.opcua.sdk.client.identity.AnonymousProvider;
import org.eclipse.milo.opcua.sdk.client.identity.IdentityProvider;
import org.eclipse.milo.opcua.sdk.client.identity.SignedIdentityToken;
import org.eclipse.milo.opcua.sdk.client.identity.UsernameProvider;
import org.eclipse.milo.opcua.sdk.client.identity.X509IdentityProvider;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.security.SecurityAlgorithm;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.enumerated.ApplicationType;
import org.eclipse.milo.opcua.stack.core.types.structured.ActivateSessionRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.ActivateSessionResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.ApplicationDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.CreateSessionRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CreateSessionResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.SignatureData;
import org.eclipse.milo.opcua.stack.core.util.NonceUtil;
import org.eclipse.milo.opcua.stack.core.util.SignatureUtil;
import org.jspecify.annotations.Nullable;

/** The proofs by which a source and a trusted server set up a session. */
final class Handshake {
  private final OpcUaSettings settings;
  private final EndpointDescription endpoint;
  private final SecurityAlgorithm signing;
  private final IdentityProvider user;

  /** Null on a channel with no security. */
  private final @Nullable Identity own;

  /** Finds the endpoint, and refuses it unless it is safe to go on. Sends nothing secret. */
  Handshake(OpcUaSettings settings) throws UaException, IOException {
    this.settings = settings;
    this.endpoint = Endpoints.choose(settings);
    SecuritySettings security = settings.security();
    CertificateStore store = new CertificateStore(settings);
    String signIn = Endpoints.signInPolicyOf(endpoint);
    boolean guardsPassword = security.login() != null && !security.plaintextSecrets();
    if (guardsPassword
        && security.mode() != Mode.SIGN_AND_ENCRYPT
        && signIn.equals(SecurityPolicy.None.getUri())) {
      throw new SourceException(
          "the server would take the password unencrypted, so it was not sent",
          "Remove `security` to encrypt the connection, or write `plaintext_secrets: true`.");
    }
    if (security.mode() != Mode.NONE || guardsPassword) {
      store.requireTrusted(Endpoints.certificateOf(endpoint));
    }
    SecurityPolicy policy = SecurityPolicy.fromUri(endpoint.getSecurityPolicyUri());
    if (List.of(policy.getUri(), signIn).contains(SecurityPolicy.Aes256_Sha256_RsaPss.getUri())
        && Security.getProvider("BC") == null) {
      // Milo names this policy's algorithms as only BouncyCastle does.
      Security.addProvider(new BouncyCastleProvider());
    }
    this.signing = policy.getAsymmetricSignatureAlgorithm();
    this.own = security.mode() == Mode.NONE ? null : store.own();
    this.user = userOf(security);
  }

  EndpointDescription endpoint() {
    return endpoint;
  }

  SecureChannel connect() throws UaException, IOException {
    return SecureChannel.open(endpoint, own, settings.timeout());
  }

  SessionTicket create(SecureChannel channel, Duration lifetime) throws UaException {
    ByteString nonce = NonceUtil.generateNonce(NonceUtil.MINIMUM_NONCE_LENGTH);
    ByteString certificate = own == null ? ByteString.NULL_VALUE : bytesOf(own.certificate());
    String uri =
        own == null ? new CertificateStore(settings).defaultApplicationUri() : own.applicationUri();
    LocalizedText name = LocalizedText.english("Headwater");
    ApplicationDescription client =
        new ApplicationDescription(
            uri, "urn:headwater", name, ApplicationType.Client, null, null, null);
    CreateSessionResponse reply =
        channel.call(
            NodeId.NULL_VALUE,
            settings.timeout(),
            CreateSessionResponse.class,
            header ->
                new CreateSessionRequest(
                    header,
                    client,
                    null,
                    endpoint.getEndpointUrl(),
                    "Headwater " + settings.gatewayId() + " " + settings.name(),
                    nonce,
                    certificate,
                    (double) lifetime.toMillis(),
                    uint(SecureChannel.MAX_MESSAGE_BYTES)));
    if (own != null) {
      SignatureUtil.verify(
          signing,
          Endpoints.certificateOf(endpoint),
          Bytes.concat(certificate.bytesOrEmpty(), nonce.bytesOrEmpty()),
          reply.getServerSignature().getSignature().bytesOrEmpty());
    }
    return new SessionTicket(reply.getAuthenticationToken(), reply.getServerNonce());
  }

  /** Signs in to a session, new or old, on this channel. The result is for the next time. */
  SessionTicket activate(SecureChannel channel, SessionTicket ticket) throws UaException {
    SignedIdentityToken token;
    try {
      token = user.getIdentityToken(endpoint, ticket.nonce());
    } catch (Exception e) {
      throw new UaException(e);
    }
    ExtensionObject identity = ExtensionObject.encode(SecureChannel.ENCODING, token.getToken());
    SignatureData proof = sign(ticket.nonce());
    ActivateSessionResponse reply =
        channel.call(
            ticket.token(),
            settings.timeout(),
            ActivateSessionResponse.class,
            header ->
                new ActivateSessionRequest(
                    header, proof, null, null, identity, token.getSignature()));
    return new SessionTicket(ticket.token(), reply.getServerNonce());
  }

  private SignatureData sign(ByteString nonce) throws UaException {
    if (own == null) {
      return new SignatureData(null, null);
    }
    NonceUtil.validateNonce(nonce);
    byte[] signature =
        SignatureUtil.sign(
            signing,
            own.keyPair().getPrivate(),
            ByteBuffer.wrap(bytesOf(Endpoints.certificateOf(endpoint)).bytesOrEmpty()),
            ByteBuffer.wrap(nonce.bytesOrEmpty()));
    return new SignatureData(signing.getUri(), ByteString.of(signature));
  }

  private static ByteString bytesOf(X509Certificate certificate) throws UaException {
    try {
      return ByteString.of(certificate.getEncoded());
    } catch (CertificateEncodingException e) {
      throw new UaException(e);
    }
  }

  private static IdentityProvider userOf(SecuritySettings security) throws IOException {
    SecuritySettings.Login login = security.login();
    if (login != null) {
      // The constructor has already checked the certificate that the password is encrypted for.
      return new UsernameProvider(login.username(), login.password(), (chain, uri, hosts) -> {});
    }
    if (security.userCertificate() != null) {
      Identity identity = Identity.read(security.userCertificate());
      return new X509IdentityProvider(identity.chain(), identity.keyPair().getPrivate());
    }
    return new AnonymousProvider();
  }
}
