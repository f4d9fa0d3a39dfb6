package io.headwater.core.ingest;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;

/** A message's target, and the envelope that its records start from, with no credential in it. */
record RoutedMessage(RouteTarget target, Envelope envelope) {
  static RoutedMessage of(Router router, Sender sender, Message message, Receipt receipt) {
    RouteTarget target =
        router.route(message.source(), message.namedTable(), message.declaredFormat());
    Envelope sent =
        new Envelope(sender, message.source(), message.headers(), target.routing(), receipt);
    Envelope envelope = Redaction.ofHeaders(router, sent);
    if (target.routing().format().isControl(message.source())) {
      return new RoutedMessage(new RouteTarget.Ignore(target.routing()), envelope);
    }
    return new RoutedMessage(
        target, target.device().isEmpty() ? envelope : envelope.withDevice(target.device()));
  }
}
