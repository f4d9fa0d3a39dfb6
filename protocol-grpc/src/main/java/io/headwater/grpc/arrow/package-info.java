/**
 * Reads Arrow IPC messages, and writes each row as a JSON record. The gRPC listener's decode worker
 * runs it.
 *
 * <p>Only the messages' headers are read by a library. Arrow's own reader would allocate what a
 * header claims, and needs JVM flags. A schema is checked once. A batch's sizes are checked before
 * it is decompressed, and its structure before its first row, so that a fault found later is that
 * of one row.
 */
package io.headwater.grpc.arrow;
