package io.headwater.opcua.session;

import static org.eclipse.milo.opcua.stack.core.Stack.TCP_UASC_UABINARY_TRANSPORT_URI;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.Aes128_Sha256_RsaOaep;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.Aes256_Sha256_RsaPss;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.Basic128Rsa15;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.Basic256;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.Basic256Sha256;
import static org.eclipse.milo.opcua.stack.core.security.SecurityPolicy.None;

import com.google.common.base.Strings;
import io.headwater.core.source.plant.SourceException;
import io.headwater.opcua.config.OpcUaSettings;
import io.headwater.opcua.config.SecuritySettings;
import io.headwater.opcua.config.SecuritySettings.Mode;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Collectors;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.UserTokenType;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.GetEndpointsRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.GetEndpointsResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.UserTokenPolicy;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;
import org.eclipse.milo.opcua.stack.core.util.Lists;

/**
 * Chooses among a server's endpoints. Nothing protects the list on its way, so the choice is never
 * weaker than the config allows, whatever the list says.
 */
final class Endpoints {
  /** The policies that are not deprecated. The last needs BouncyCastle, and so more memory. */
  private static final List<SecurityPolicy> CURRENT =
      List.of(Basic256Sha256, Aes128_Sha256_RsaOaep, Aes256_Sha256_RsaPss);

  private static final List<SecurityPolicy> FOR_SIGN_IN =
      List.of(
          Basic256Sha256,
          Aes128_Sha256_RsaOaep,
          Aes256_Sha256_RsaPss,
          Basic256,
          Basic128Rsa15,
          None);

  private Endpoints() {}

  /** The endpoint to use, at the configured host and port, with only the sign-in to use. */
  static EndpointDescription choose(OpcUaSettings settings) throws UaException, IOException {
    List<EndpointDescription> offered = discover(settings);
    SecuritySettings security = settings.security();
    boolean hasSecurity = false;
    for (SecurityPolicy policy : allowedPolicies(security)) {
      for (EndpointDescription endpoint : offered) {
        if (endpoint.getSecurityMode() == modeOf(security.mode())
            && policy.getUri().equals(endpoint.getSecurityPolicyUri())) {
          hasSecurity = true;
          List<UserTokenPolicy> tokens = tokensByPreference(endpoint, security);
          if (!tokens.isEmpty()) {
            return narrowed(endpoint, tokens.get(0), settings);
          }
        }
      }
    }
    throw hasSecurity ? noSignIn(security) : noSecurity(offered);
  }

  static X509Certificate certificateOf(EndpointDescription endpoint) throws UaException {
    return CertificateUtil.decodeCertificate(endpoint.getServerCertificate().bytesOrEmpty());
  }

  /** The URI of the policy that protects a chosen endpoint's sign-in. */
  static String signInPolicyOf(EndpointDescription chosen) {
    return policyOf(Lists.ofNullable(chosen.getUserIdentityTokens()).get(0), chosen);
  }

  /** For example {@code SignAndEncrypt Basic256Sha256}. */
  static String describe(EndpointDescription endpoint) {
    String policy = String.valueOf(endpoint.getSecurityPolicyUri()).replaceFirst(".*#", "");
    return endpoint.getSecurityMode() == MessageSecurityMode.None
        ? "no security"
        : endpoint.getSecurityMode() + " " + policy;
  }

  private static List<EndpointDescription> discover(OpcUaSettings settings)
      throws UaException, IOException {
    String url = settings.url().toString();
    String[] profiles = {TCP_UASC_UABINARY_TRANSPORT_URI};
    EndpointDescription plain =
        new EndpointDescription(
            url, null, null, MessageSecurityMode.None, None.getUri(), null, profiles[0], UByte.MIN);
    try (SecureChannel channel = SecureChannel.open(plain, null, settings.timeout())) {
      GetEndpointsResponse reply =
          channel.call(
              NodeId.NULL_VALUE,
              settings.timeout(),
              GetEndpointsResponse.class,
              header -> new GetEndpointsRequest(header, url, null, profiles));
      return Lists.ofNullable(reply.getEndpoints()).stream()
          .filter(endpoint -> String.valueOf(endpoint.getEndpointUrl()).startsWith("opc.tcp:"))
          .toList();
    }
  }

  private static List<SecurityPolicy> allowedPolicies(SecuritySettings security) {
    if (security.mode() == Mode.NONE) {
      return List.of(None);
    }
    return security.policy() == null ? CURRENT : List.of(security.policy());
  }

  private static MessageSecurityMode modeOf(Mode mode) {
    return switch (mode) {
      case SIGN_AND_ENCRYPT -> MessageSecurityMode.SignAndEncrypt;
      case SIGN -> MessageSecurityMode.Sign;
      case NONE -> MessageSecurityMode.None;
    };
  }

  private static UserTokenType tokenTypeOf(SecuritySettings security) {
    if (security.login() != null) {
      return UserTokenType.UserName;
    }
    return security.userCertificate() == null ? UserTokenType.Anonymous : UserTokenType.Certificate;
  }

  private static List<UserTokenPolicy> tokensByPreference(
      EndpointDescription endpoint, SecuritySettings security) {
    List<UserTokenPolicy> tokens =
        Lists.ofNullable(endpoint.getUserIdentityTokens()).stream()
            .filter(token -> token.getTokenType() == tokenTypeOf(security))
            .toList();
    if (tokenTypeOf(security) == UserTokenType.Anonymous) {
      return tokens;
    }
    return FOR_SIGN_IN.stream()
        .map(SecurityPolicy::getUri)
        .flatMap(uri -> tokens.stream().filter(token -> uri.equals(policyOf(token, endpoint))))
        .toList();
  }

  private static String policyOf(UserTokenPolicy token, EndpointDescription endpoint) {
    String own = Strings.nullToEmpty(token.getSecurityPolicyUri());
    return own.isEmpty() ? Strings.nullToEmpty(endpoint.getSecurityPolicyUri()) : own;
  }

  /** A server often names itself by a host or port that only its own network can reach. */
  private static EndpointDescription narrowed(
      EndpointDescription endpoint, UserTokenPolicy token, OpcUaSettings settings) {
    String path = String.valueOf(endpoint.getEndpointUrl()).replaceFirst("^opc.tcp://[^/]*", "");
    return new EndpointDescription(
        new OpcUaSettings.Url(settings.url().address(), path).toString(),
        endpoint.getServer(),
        endpoint.getServerCertificate(),
        endpoint.getSecurityMode(),
        endpoint.getSecurityPolicyUri(),
        new UserTokenPolicy[] {token},
        TCP_UASC_UABINARY_TRANSPORT_URI,
        endpoint.getSecurityLevel());
  }

  private static SourceException noSecurity(List<EndpointDescription> offered) {
    String list =
        offered.stream().map(Endpoints::describe).distinct().collect(Collectors.joining(", "));
    return new SourceException(
        "the server has no endpoint with the source's security; it offers "
            + (list.isEmpty() ? "none at all" : list),
        "Turn on SignAndEncrypt with Basic256Sha256 on the server, or set `security` and"
            + " `security_policy` to what it offers.");
  }

  private static SourceException noSignIn(SecuritySettings security) {
    String way =
        switch (tokenTypeOf(security)) {
          case UserName -> "with a password";
          case Certificate -> "with a user's certificate";
          default -> "without a user";
        };
    return new SourceException(
        "the server allows no sign-in " + way,
        "Give the source the `username` and `password`, or the `user_certificate`, that it takes.");
  }
}
