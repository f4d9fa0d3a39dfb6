package io.headwater.core.ingest;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.DecodedMessage;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.route.decode.SortObserver;
import io.headwater.core.route.decode.SortedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message's target, and the envelope that its records start from, with no credential in it.
 *
 * @param unnamed the same envelope before the first route named its device, for later routes
 */
record RoutedMessage(RouteTarget target, Envelope envelope, Envelope unnamed) {
  static RoutedMessage of(Router router, Sender sender, Message message, Receipt receipt) {
    RouteTarget target =
        router.route(message.source(), message.namedTable(), message.declaredFormat());
    Envelope sent =
        new Envelope(sender, message.source(), message.headers(), target.routing(), receipt);
    Envelope envelope = Redaction.ofHeaders(router, sent);
    if (target.routing().format().isControl(message.source())) {
      return new RoutedMessage(new RouteTarget.Ignore(target.routing()), envelope, envelope);
    }
    return new RoutedMessage(
        target,
        target.device().isEmpty() ? envelope : envelope.withDevice(target.device()),
        envelope);
  }

  /** The table that the whole message goes to, or null. */
  @Nullable TableName table() {
    return target instanceof RouteTarget.Table only ? only.table() : null;
  }

  /** The same, for a record that was decoded earlier, from this format. */
  RoutedMessage decodedFrom(Format format) {
    Routing today = envelope.routing();
    Routing kept = new Routing("", today.route(), format, today.destinations());
    return new RoutedMessage(target, envelope.withRouting(kept), unnamed.withRouting(kept));
  }

  /** Routes a record that was decoded earlier. */
  SortedMessage reread(PayloadDecoder decoder, byte[] record, ReadRules rules) throws Refusal {
    return sort(decoder, decoder.reread(record, envelope, rules), record.length, null);
  }

  /** Finds each record's table. The target must be {@link RouteTarget.Decodable}. */
  SortedMessage sort(
      PayloadDecoder decoder,
      DecodedMessage records,
      int payloadBytes,
      @Nullable SortObserver observer)
      throws Refusal {
    return target instanceof RouteTarget.Conditional routes
        ? decoder.sort(records, routes, unnamed, payloadBytes, observer)
        : SortedMessage.of(((RouteTarget.Table) target).table(), envelope, records);
  }
}
