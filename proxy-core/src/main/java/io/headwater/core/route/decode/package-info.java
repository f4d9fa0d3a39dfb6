/**
 * Applies a route's way in to one message: its format decodes it, and the records are then split,
 * filtered and given their device. It runs on the sender's event loop or a worker, and refuses a
 * message whole or not at all.
 */
package io.headwater.core.route.decode;
