/**
 * What InfluxDB's writes and statements mean here, apart from their HTTP. It keeps no state, and
 * runs on a listener's event loop or on its worker.
 */
package io.headwater.rest.influx;
