/**
 * Holds lanes back while the monthly budget allows no more bytes, on the forwarder's event loop.
 * High records and health rows are never held.
 */
package io.headwater.core.forward.budget;
