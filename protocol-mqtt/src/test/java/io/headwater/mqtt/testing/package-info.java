/** A broker on free ports, and clients on bare sockets, for the tests of all its packages. */
package io.headwater.mqtt.testing;
