/**
 * Carries rows to Zerobus as JSON through Databricks' SDK, and names the cause when that fails.
 *
 * <p>The SDK is JNI over Rust, and a call on a handle that another thread is closing crashes the
 * JVM. So each handle has one owner: one thread for the {@code ZerobusSdk}, and one for each open
 * stream. The SDK's callbacks only store a value and wake the owner. Its recovery and its ack timer
 * are off, because retries and deadlines belong to the forwarder.
 */
package io.headwater.zerobus.sdk;
