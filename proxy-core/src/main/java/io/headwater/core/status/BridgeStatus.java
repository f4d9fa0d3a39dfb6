package io.headwater.core.status;

/**
 * How a bridge is doing. It counts messages since the process started.
 *
 * @param stored messages whose records are durable
 * @param deadLetters messages kept as dead letters
 * @param ignored empty messages, those that a route ignores or that only a joined filter matches,
 *     and repeats
 * @param dropped refused messages that dead letters had no room to spare for, and those at QoS 0
 *     that were given up while they could not be stored
 * @param stray messages on topics that no filter of the config matches; they are stored as usual
 * @param connections the times that the broker accepted the bridge
 * @param sessionsLost the times that the broker had forgotten the session, and so its backlog
 */
public record BridgeStatus(
    String name,
    String broker,
    State state,
    String lastError,
    String advice,
    long stored,
    long deadLetters,
    long ignored,
    long dropped,
    long stray,
    long connections,
    long sessionsLost)
    implements ConnectorStatus {}
