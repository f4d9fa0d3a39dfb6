/**
 * Turns messages into changes to the queue: it checks permissions, routes, redacts and decodes, on
 * its caller's thread. A sender is acknowledged only when its intake's commit has succeeded.
 */
package io.headwater.core.ingest;
