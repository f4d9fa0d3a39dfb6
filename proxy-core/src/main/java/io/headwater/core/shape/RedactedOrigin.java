package io.headwater.core.shape;

/**
 * A record's source and device, without what its route drops: all that a destination may be told
 * beside the row.
 *
 * @param source with {@code {name}} in place of each capture that the route drops
 * @param device empty if the route drops the field or capture that it came from
 * @param hidesFields whether the payload may hold fields that must stay in the gateway
 */
public record RedactedOrigin(String source, String device, boolean hidesFields) {}
