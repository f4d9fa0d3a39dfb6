/**
 * The bounds on what senders bring, and the one budget for all bytes between the sockets and the
 * disk. Any thread may use them.
 */
package io.headwater.core.limits;
