package io.headwater.core.shape;

import io.headwater.core.model.Envelope;
import java.util.ArrayList;
import java.util.List;

/**
 * A record's source and device, without what its route drops: all that a destination may be told
 * beside the row.
 *
 * @param source with {@code {name}} in place of each capture that the route drops
 * @param device empty if the route drops the field or capture that it came from
 * @param hidesFields whether the payload may hold fields that must stay in the gateway
 */
public record RedactedOrigin(String source, String device, boolean hidesFields) {
  /** Leaves out what any of the routes drops. */
  static RedactedOrigin byAll(List<RouteShape> shapes, Envelope envelope) {
    List<String> sent = List.of(envelope.source().split("/", -1));
    List<String> levels = new ArrayList<>(sent);
    String device = envelope.sender().device();
    boolean hidesFields = false;
    for (RouteShape shape : shapes) {
      RedactedOrigin own = shape.redactedOrigin(envelope);
      String[] masked = own.source.split("/", -1);
      // A dropped capture of several levels leaves one.
      levels = levels.subList(0, Math.min(levels.size(), masked.length));
      for (int i = 0; i < levels.size(); i++) {
        if (!masked[i].equals(sent.get(i))) {
          levels.set(i, masked[i]);
        }
      }
      device = own.device.isEmpty() ? "" : device;
      hidesFields |= own.hidesFields;
    }
    return new RedactedOrigin(String.join("/", levels), device, hidesFields);
  }
}
