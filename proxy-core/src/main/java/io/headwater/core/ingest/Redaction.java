package io.headwater.core.ingest;

import com.google.common.primitives.Bytes;
import io.headwater.core.auth.Tokens;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.Credentials.Redacted;
import io.headwater.core.redact.FormRedaction;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.shape.DropList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Takes the credentials out of one source's messages, before any part of them is stored. A
 * credential that the route names stays, unless it is a token that signs a sender in.
 */
final class Redaction {
  private final Router router;
  private final Envelope envelope;

  /**
   * The source's routes. They are looked up at the first credential, as most messages have none.
   */
  private List<Route> routes = List.of();

  private Redaction(Router router, Envelope envelope) {
    this.router = router;
    this.envelope = envelope;
  }

  /** The envelope to store: the one that was sent, less its headers that are credentials. */
  static Envelope ofHeaders(Router router, Envelope sent) {
    Redaction redaction = new Redaction(router, sent);
    for (Header header : sent.headers()) {
      if (redaction.leavesOut(header)) {
        return sent.withHeaders(
            sent.headers().stream().filter(each -> !redaction.leavesOut(each)).toList());
      }
    }
    return sent;
  }

  /** The payload to store, and how many credentials were left out of it and of the headers. */
  static Redacted<byte[]> ofPayload(Router router, Message message, Envelope envelope) {
    Redacted<byte[]> rest = ofPayload(router, message.payload(), envelope);
    int headers = message.headers().size() - envelope.headers().size();
    return new Redacted<>(rest.value(), rest.leftOut() + headers);
  }

  static Redacted<byte[]> ofPayload(Router router, byte[] payload, Envelope envelope) {
    Format format = envelope.routing().format();
    Redacted<byte[]> rest =
        FormRedaction.of(payload, format.isForm(), new Redaction(router, envelope)::leavesOutField);
    if (rest.leftOut() > 0
        && (format.isNoForm(payload)
            || Formats.BUILT_IN.declaredBy(ContentType.of(envelope.headers())).isNoForm(payload))) {
      return new Redacted<>(payload, 0);
    }
    byte[] form = rest.value();
    boolean staysAForm = format.isForm() || (!format.isRaw() && form.length > 0);
    if (rest.leftOut() == 0 || !staysAForm || Bytes.contains(form, (byte) '&')) {
      return rest;
    }
    // Add an &, since one field alone could pass for a bare value, and none for an empty message.
    return new Redacted<>(Bytes.concat(new byte[] {'&'}, form), rest.leftOut());
  }

  private boolean leavesOut(Header header) {
    return isSuspect(header.name()) && leavesOut(header.name(), header.text(), this::isNamed);
  }

  private boolean leavesOutField(String name, String value) {
    return leavesOut(name, value, this::isWantedField);
  }

  private boolean leavesOut(String name, String value, Predicate<String> isWanted) {
    if (!isSuspect(name)) {
      return false;
    }
    if (routes.isEmpty() && !envelope.routing().route().isEmpty()) {
      routes = router.candidatesFor(envelope.source());
    }
    boolean isMqtt = envelope.sender().protocol().equals(Protocol.MQTT);
    boolean signsIn =
        Tokens.isIn(value)
            || (isMqtt && name.strip().equalsIgnoreCase("Authorization"))
            || (!routes.isEmpty()
                && routes.get(0).reading().urlToken()
                && Credentials.isTokenParameter(name));
    return signsIn || (Credentials.isListed(name) && !isWanted.test(name));
  }

  private static boolean isSuspect(String name) {
    return Credentials.isTokenParameter(name) || Credentials.isListed(name);
  }

  /** A header is sent only by a route that names it. */
  private boolean isNamed(String header) {
    return routes.stream().anyMatch(route -> route.names(header));
  }

  /** Whether a route uses a field, and no route that may take the record would send it unasked. */
  private boolean isWantedField(String name) {
    boolean isUsed = false;
    for (Route route : routes) {
      boolean isNamed = route.names(name);
      boolean isHidden = route.table() == null || new DropList(route.shaping()).names(name);
      if (!isNamed && !isHidden) {
        return false;
      }
      isUsed |= isNamed || route.fieldsInExpressions().stream().anyMatch(name::equalsIgnoreCase);
    }
    return isUsed;
  }
}
