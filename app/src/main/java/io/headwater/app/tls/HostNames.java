package io.headwater.app.tls;

import com.google.common.net.InetAddresses;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.net.IDN;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names and addresses by which devices reach a gateway. Nothing here asks DNS. */
public final class HostNames {
  /** A last label of digits alone would be a mistyped address. */
  private static final Pattern NAME =
      Pattern.compile("(?=.{1,253}$)(\\*\\.)?([\\w-]{1,63}\\.)*(?!\\d+$)[\\w-]{1,63}");

  private HostNames() {}

  /** A name or an address in its one spelling. Throws IllegalArgumentException if it is neither. */
  public static String parse(String written) {
    String text = written.strip().replaceFirst("^\\[(.*)]$", "$1");
    if (!text.contains("%") && InetAddresses.isInetAddress(text)) {
      return InetAddresses.toAddrString(InetAddresses.forString(text));
    }
    String name = IDN.toASCII(text).toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          Text.quote(written) + " is no host name or IP address; leave out any scheme or port");
    }
    return name;
  }

  /** The host name, also as mDNS has it, loopback, and the addresses of every interface. */
  public static List<String> ofThisMachine() throws IOException {
    String host = ConfigLoader.hostName().toLowerCase(Locale.ROOT);
    String bare = host.replaceFirst("\\..*", "");
    List<String> names = new ArrayList<>();
    Stream.of(host, bare, bare + ".local").filter(NAME.asMatchPredicate()).forEach(names::add);
    names.addAll(List.of("localhost", "127.0.0.1", "::1"));
    for (InetAddress address :
        NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses).toList()) {
      if (!(address instanceof Inet6Address && address.isLinkLocalAddress())) {
        // A copy of the bytes has no scope, which a certificate cannot hold.
        names.add(InetAddresses.toAddrString(InetAddress.getByAddress(address.getAddress())));
      }
    }
    return names;
  }

  static List<String> in(X509Certificate certificate) throws CertificateParsingException {
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    return names == null
        ? List.of()
        : names.stream().map(one -> parse((String) one.get(1))).toList();
  }
}
