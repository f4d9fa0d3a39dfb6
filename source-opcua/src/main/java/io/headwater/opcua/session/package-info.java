/**
 * Certificates, the secure channel and the session. Every call blocks its caller, which is a
 * source's own thread or a command's. Milo's own session is not used, since it cannot outlive the
 * process, and deletes its subscriptions when it closes.
 */
package io.headwater.opcua.session;
