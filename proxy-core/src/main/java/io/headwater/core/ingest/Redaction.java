package io.headwater.core.ingest;

import io.headwater.core.auth.Tokens;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Routing;
import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.Credentials.Redacted;
import io.headwater.core.redact.FormRedaction;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.ShapeRules;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the credentials out of one source's messages, before any part of them is stored. Those that
 * its route names stay, unless they are tokens that sign a sender in.
 */
final class Redaction {
  private final Router router;
  private final Protocol protocol;
  private final String source;
  private final Routing routing;

  /** Looked up at the first credential, since most messages have none. */
  private @Nullable Route route;

  Redaction(Router router, Protocol protocol, String source, Routing routing) {
    this.protocol = protocol;
    this.router = router;
    this.source = source;
    this.routing = routing;
  }

  List<Header> of(List<Header> headers) {
    for (Header header : headers) {
      if (leavesOut(header)) {
        return headers.stream().filter(each -> !leavesOut(each)).toList();
      }
    }
    return headers;
  }

  /** The payload to store, and the count for the whole message, whose envelope is given. */
  static Redacted<byte[]> ofPayload(Router router, Message message, Envelope envelope) {
    Redacted<byte[]> rest = ofPayload(router, message.payload(), envelope);
    int headers = message.headers().size() - envelope.headers().size();
    return new Redacted<>(rest.value(), rest.leftOut() + headers);
  }

  static Redacted<byte[]> ofPayload(Router router, byte[] payload, Envelope envelope) {
    return new Redaction(
            router, envelope.sender().protocol(), envelope.source(), envelope.routing())
        .of(payload);
  }

  private Redacted<byte[]> of(byte[] payload) {
    Format format = routing.format();
    Redacted<byte[]> rest = FormRedaction.of(payload, format.isForm(), this::leavesOut);
    byte[] form = rest.value();
    boolean staysAForm = format.isForm() || (!format.isRaw() && form.length > 0);
    if (rest.leftOut() == 0 || !staysAForm || hasAmpersand(form)) {
      return rest;
    }
    // One field alone could pass for a bare value, and none for an empty message.
    byte[] marked = new byte[form.length + 1];
    marked[0] = '&';
    System.arraycopy(form, 0, marked, 1, form.length);
    return new Redacted<>(marked, rest.leftOut());
  }

  private static boolean hasAmpersand(byte[] form) {
    return IntStream.range(0, form.length).anyMatch(i -> form[i] == '&');
  }

  private boolean leavesOut(Header header) {
    return isSuspect(header.name()) && leavesOut(header.name(), header.text());
  }

  private boolean leavesOut(String name, String value) {
    if (!isSuspect(name)) {
      return false;
    }
    if (route == null && !routing.route().isEmpty()) {
      route = router.routeOf(source).orElse(null);
    }
    boolean signsIn =
        Tokens.isIn(value)
            || (protocol == Protocol.MQTT && name.strip().equalsIgnoreCase("Authorization"))
            || (route != null && route.reading().urlToken() && Credentials.isTokenParameter(name));
    return signsIn || (Credentials.isListed(name) && (route == null || !names(route, name)));
  }

  private static boolean isSuspect(String name) {
    return Credentials.isTokenParameter(name) || Credentials.isListed(name);
  }

  /** Naming it in {@code drop} is no wish to keep it. */
  private static boolean names(Route route, String name) {
    ShapeRules shaping = route.shaping();
    return Stream.of(
            shaping.headers().keySet(),
            shaping.keep().keySet(),
            shaping.rename().keySet(),
            route.reading().filter().keySet(),
            List.of(shaping.pick(), route.reading().devicePath()))
        .flatMap(Collection::stream)
        .anyMatch(name::equalsIgnoreCase);
  }
}
