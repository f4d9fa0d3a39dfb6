/**
 * What the entries of the config's {@code sources} share. They read a plant's equipment, which
 * cannot be pushed back, so they count what they miss. The hooks for commands block the main
 * thread, and the monitor is thread-safe.
 */
package io.headwater.core.source.plant;
