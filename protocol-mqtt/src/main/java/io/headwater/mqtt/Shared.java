package io.headwater.mqtt;

import io.headwater.core.ingest.Ingest;
import java.util.concurrent.Executor;

/**
 * What all connections of one broker have in common.
 *
 * @param workers for decoding that is too long for the event loop
 */
record Shared(Ingest ingest, HiveMq hiveMq, Sessions sessions, Lobby lobby, Executor workers) {}
