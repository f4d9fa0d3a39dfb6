/**
 * Sockets, for every listener: their admission, limits and TLS, and the threads that serve them.
 *
 * <p>A socket is counted before its first byte is read. Until its sender signs in, what it sends is
 * bounded apart from the byte budget. A server and its sockets belong to one event loop; TLS
 * handshakes share one other thread. This is the only package that names Vert.x's internals.
 */
package io.headwater.core.net;
