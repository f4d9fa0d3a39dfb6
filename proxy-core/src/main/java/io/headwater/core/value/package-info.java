/**
 * What a text can mean as a number, a boolean or a failed reading, for all code that infers or
 * converts types. Where two readers differ on purpose, each has a named constant or method here.
 * All is immutable, for any thread.
 */
package io.headwater.core.value;
