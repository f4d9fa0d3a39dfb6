/**
 * Writes rows to the default stream of BigQuery's Storage Write API.
 *
 * <p>It uses Google's {@code BigQueryWriteClient} and encoders, but not its stream writers: those
 * retry and reconnect on their own, block when full, and read numbers through doubles.
 *
 * <p>There are three threads, however many tables, besides gRPC's for DNS. {@code bigquery} owns
 * every stream, encodes rows and runs the client's callbacks; {@code bigquery-login} fetches
 * tokens; {@code bigquery-io} moves bytes. The forwarder's window bounds what waits for them.
 */
package io.headwater.bigquery;
