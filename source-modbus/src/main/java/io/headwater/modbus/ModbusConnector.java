package io.headwater.modbus;

import io.headwater.core.source.Connector;
import io.headwater.core.status.SourceStatus;
import io.headwater.modbus.poll.Line;
import io.headwater.modbus.poll.Poller;
import io.vertx.core.Context;
import io.vertx.core.Future;

/**
 * Starts and stops one source's polls. They run on its line's thread, and not on the event loop.
 */
record ModbusConnector(Line line, Poller poller) implements Connector {
  @Override
  public Future<?> deploy(Context context) {
    line.start(poller);
    return Future.succeededFuture();
  }

  @Override
  public Future<?> undeploy(Context context) {
    line.stop(poller);
    return Future.succeededFuture();
  }

  @Override
  public SourceStatus status() {
    return poller.status();
  }
}
