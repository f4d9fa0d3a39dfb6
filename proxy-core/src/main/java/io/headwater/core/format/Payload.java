package io.headwater.core.format;

import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;

/**
 * One message's bytes, with all that a format may need to decode them.
 *
 * @param state from the format's {@link PayloadFormat#newState}, or {@link FormatState#NONE}
 */
public record Payload(
    byte[] bytes,
    Envelope envelope,
    ContentType contentType,
    FormatOptions options,
    DecodeLimit limit,
    FormatState state) {}
