/**
 * {@code headwater demo}: a gateway in a child process, and simulated devices with a thread each.
 * It uses only loopback ports and a temporary directory, which it removes.
 */
package io.headwater.app.cli.demo;
