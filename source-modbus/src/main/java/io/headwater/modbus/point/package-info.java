/** Where a device keeps each value, and how its bytes are decoded. Any thread may use it. */
package io.headwater.modbus.point;
