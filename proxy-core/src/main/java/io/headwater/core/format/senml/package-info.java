/**
 * The SenML format. Base fields and relative times are resolved at receipt, so each record stands
 * alone. Decoding keeps no state, and runs on the caller's thread.
 */
package io.headwater.core.format.senml;
