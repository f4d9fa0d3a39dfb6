/**
 * The CBOR format. No length that a payload claims is allocated before it is read. Decoding keeps
 * no state, and runs on the caller's thread.
 */
package io.headwater.core.format.cbor;
