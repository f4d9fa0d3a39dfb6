/**
 * The Sparkplug B format. Decoders run on any thread and share one {@code BirthRegistry}, under its
 * lock. A metric is never named by a birth that may not hold for it: its message waits as a dead
 * letter.
 */
package io.headwater.core.format.sparkplug;
