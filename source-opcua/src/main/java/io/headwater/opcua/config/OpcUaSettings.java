package io.headwater.opcua.config;

import io.headwater.core.model.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/**
 * One source's keys.
 *
 * @param directory holds the source's own certificate, and the server's that it trusts
 * @param lifetime how long the server is asked to keep the subscription while we are away
 * @param timeout the wait for a reply, and the period of the server's keep-alive
 */
public record OpcUaSettings(
    String name,
    String gatewayId,
    Path directory,
    Url url,
    SecuritySettings security,
    Nodes nodes,
    Sampling sampling,
    Duration publishEvery,
    Duration lifetime,
    Duration timeout,
    TimeFrom timeFrom) {

  /** The most nodes that a source may list, and the most that it may find by browsing. */
  public static final int MAX_NODES = 50_000;

  /** A server's URL. Its path is empty, or begins with a slash. */
  public record Url(Address address, String path) {
    @Override
    public String toString() {
      return "opc.tcp://" + address + path;
    }
  }

  /** What to read. Both maps are by name, in the config's order. */
  public record Nodes(
      Map<String, NodeAddress> listed, Map<String, NodeAddress> subtrees, int maxBrowsed) {}

  /**
   * How the server watches each node.
   *
   * @param everyMillis 0 for as often as the server can
   */
  public record Sampling(long everyMillis, int queueSize) {}

  /** The first choice for a row's time. The later ones stand in for it where it is missing. */
  public enum TimeFrom {
    SOURCE,
    SERVER,
    RECEIPT
  }
}
