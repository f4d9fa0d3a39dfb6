/**
 * The MQTT source: a broker that devices publish to, and bridges to a site's own brokers. This
 * package has only the source's type, which reads the config. The broker begins in {@code
 * connection}, and a bridge in {@code bridge}.
 *
 * <p>One event loop owns the broker's connections, sessions and HiveMQ structures, so none of them
 * has a lock. Only TLS handshakes, slow passwords, the decoding of a large payload and the commit
 * run elsewhere.
 */
package io.headwater.mqtt;
