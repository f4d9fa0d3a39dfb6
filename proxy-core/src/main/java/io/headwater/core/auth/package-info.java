/**
 * Who may write, on every protocol: clients, their grants, secrets, certificates and tokens.
 *
 * <p>A listener hands what a sender presented to its {@code Authenticator} and gets a {@code
 * Principal}, which it passes to ingest. Any thread may call, and no sign-in blocks: slow password
 * hashes run on one thread of their own. Only hashes of secrets are kept, and no secret reaches a
 * message or a log.
 */
package io.headwater.core.auth;
