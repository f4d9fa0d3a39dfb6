package io.headwater.core.destination;

import java.util.Set;

/**
 * One row on its way out.
 *
 * @param json a JSON object in valid UTF-8, with no key twice
 * @param timestampFields the top-level fields that the gateway filled with microseconds since 1970
 */
public record Row(byte[] json, Set<String> timestampFields) {}
