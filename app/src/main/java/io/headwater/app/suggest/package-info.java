/**
 * Proposes routes and tables for sampled messages, on the caller's thread. It tries each proposal
 * with the gateway's own decoding, shaping and fitting, and stores nothing.
 */
package io.headwater.app.suggest;
