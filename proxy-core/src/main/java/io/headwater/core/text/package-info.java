/** Patterns, sizes and senders' text, as the config and messages have them. All is immutable. */
package io.headwater.core.text;
