/**
 * The raw format, which also takes messages that have no route. It refuses a payload only for its
 * size, keeps no state, and runs on the caller's thread.
 */
package io.headwater.core.format.raw;
