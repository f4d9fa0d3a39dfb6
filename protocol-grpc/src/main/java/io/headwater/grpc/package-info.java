/**
 * The source type {@code grpc}: its config, and the list of the services that its listeners serve.
 * {@code server} is the listener, and {@code otlp} and {@code zerobus} are the services. The thread
 * that loads the config and starts the gateway runs this package.
 */
package io.headwater.grpc;
