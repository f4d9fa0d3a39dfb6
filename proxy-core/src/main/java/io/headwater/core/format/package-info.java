/**
 * The extension point for payload formats, and what their decoders share.
 *
 * <p>A format is a package below this one with a {@link io.headwater.core.format.PayloadFormat},
 * and a line in {@code registry.Formats}. Decoding runs on an event loop, or on a worker for a
 * large payload, and never blocks. It gives all of a payload's records or none, stays within the
 * {@link io.headwater.core.format.DecodeLimit}, and keeps every digit of a number that was text.
 */
package io.headwater.core.format;
