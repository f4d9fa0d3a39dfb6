package io.headwater.opcua.subscribe;

import io.headwater.opcua.config.NodeAddress;
import io.headwater.opcua.config.OpcUaSettings.Sampling;

/**
 * A node that the server watches for us.
 *
 * @param handle our number for it, which is all that a notification carries
 * @param serverId the server's number for it
 * @param isGone whether the server has said that the node no longer exists
 */
record MonitoredItem(
    long handle,
    String name,
    NodeAddress node,
    Sampling sampling,
    long subscriptionId,
    long serverId,
    boolean isGone) {

  MonitoredItem withGone(boolean gone) {
    return new MonitoredItem(handle, name, node, sampling, subscriptionId, serverId, gone);
  }
}
