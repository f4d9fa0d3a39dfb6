/**
 * InfluxDB's line protocol. {@code LineScanner} finds the lines and their parts, and {@code
 * LineDecoder} makes a record of each. It keeps no state, so any thread may use it.
 */
package io.headwater.core.format.influx;
