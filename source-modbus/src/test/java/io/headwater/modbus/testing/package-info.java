/** A real Modbus server for tests, which other modules get from this module's test jar. */
package io.headwater.modbus.testing;
