/**
 * HTTP ingest: records, tokens, InfluxDB's paths, and the paths that other modules add. {@code
 * HttpRoutes} lists them.
 *
 * <p>A listener and all its connections live on one event loop. A connection has one request under
 * way at a time, so replies keep their order. A request is one intake: it is stored whole or not at
 * all, and answered with success only after the sync. Large and compressed bodies are decoded on
 * one worker thread, which all listeners share.
 */
package io.headwater.rest;
