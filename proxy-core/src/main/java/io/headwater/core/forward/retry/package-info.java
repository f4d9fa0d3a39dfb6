/**
 * Decides when a lane that has failed tries again, on the forwarder's event loop. A lane never
 * gives up; its attempts only get rarer, the more each one costs.
 */
package io.headwater.core.forward.retry;
