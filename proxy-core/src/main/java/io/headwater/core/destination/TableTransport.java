package io.headwater.core.destination;

/**
 * How a table's rows travel, for a destination that has more than one way.
 *
 * @param name a lower-case word, such as {@code arrow} or {@code json}
 * @param reason a clause that says why; it may repeat a sender's text, and holds no secret
 */
public record TableTransport(String name, String reason) {}
