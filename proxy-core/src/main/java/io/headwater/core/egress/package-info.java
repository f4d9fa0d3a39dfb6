/**
 * The things that every destination needs to reach its cloud: URLs, the system's proxy and CA
 * certificates, tokens, and sockets that report their bytes to the uplink's meter. The package owns
 * no thread. No error message repeats a proxy's password.
 */
package io.headwater.core.egress;
