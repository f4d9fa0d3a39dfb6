/**
 * The extension point for sources. A {@link io.headwater.core.source.SourceType} reads its own keys
 * of the config, and the result makes {@link io.headwater.core.source.Source}s: listeners, to which
 * senders connect, and connectors, which connect out. The config is read and sources are made on a
 * thread that may block. Each source then runs on the event loop that Vert.x gives it.
 */
package io.headwater.core.source;
