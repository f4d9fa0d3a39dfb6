/**
 * Who may write, for every protocol: clients, their secrets and tokens, and TLS.
 *
 * <p>A listener hands what a sender presented to its {@code Doorman} and gets a {@code Principal},
 * which it passes to ingest. No secret is kept, only hashes, and none reaches a message or a log.
 */
package io.headwater.core.access;
