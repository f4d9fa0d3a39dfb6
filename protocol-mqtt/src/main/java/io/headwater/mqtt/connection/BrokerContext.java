package io.headwater.mqtt.connection;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.net.PreAuthMemory;
import io.headwater.mqtt.hivemq.HiveMq;
import io.headwater.mqtt.session.OverflowLog;
import io.headwater.mqtt.session.SessionRegistry;
import java.util.concurrent.Executor;

/**
 * The services that all connections of one broker use.
 *
 * @param workers for decoding that is too long for the event loop
 */
record BrokerContext(
    Ingest ingest,
    HiveMq hiveMq,
    SessionRegistry sessions,
    PreAuthMemory preAuth,
    OverflowLog preAuthFull,
    Executor workers) {}
