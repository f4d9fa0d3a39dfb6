/**
 * Patterns, sizes and senders' text, as the config and messages have them. Any thread may use them.
 */
package io.headwater.core.text;
