/**
 * Makes one message into records, as its route says: its format decodes it, and the records are
 * then split, sorted among routes by {@code where}, filtered and given their device. It runs on the
 * sender's event loop or a worker, and a refusal is always of the whole message.
 */
package io.headwater.core.route.decode;
