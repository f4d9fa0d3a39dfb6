/**
 * The JSON format. A record keeps the bytes that were sent, but for {@code nan} and {@code inf},
 * which become null. Decoding keeps no state, and runs on the caller's thread.
 */
package io.headwater.core.format.json;
