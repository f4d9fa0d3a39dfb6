/**
 * Operations on queued records and dead letters, by an operator or by the automatic retry. They
 * block, so no event loop runs them. A record leaves one place and enters the next in one write.
 */
package io.headwater.core.backlog;
