package io.headwater.core.destination;

/**
 * How a table's rows travel, for a destination that has more than one transport.
 *
 * @param name a lower-case word, such as {@code arrow} or {@code json}
 * @param reason a clause that says why; it may repeat a sender's text, and holds no secret
 * @param checksTypesAtOpen whether a stream names its columns' types, so that it does not open if
 *     the table has others
 */
public record TableTransport(String name, String reason, boolean checksTypesAtOpen) {}
