package io.headwater.modbus;

import io.headwater.modbus.testing.PymodbusServer;

/** The two ways to the test server. */
enum Wire {
  TCP,
  RTU;

  String url(PymodbusServer server) {
    return this == TCP ? server.tcpUrl() : server.rtuUrl();
  }
}
