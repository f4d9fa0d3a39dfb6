/**
 * The raw format, which also takes messages that have no route. It refuses a payload only for its
 * size, and keeps no state.
 */
package io.headwater.core.format.raw;
