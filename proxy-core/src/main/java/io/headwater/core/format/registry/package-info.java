/**
 * The list of payload formats, which any thread may read. Other code asks a format for its traits,
 * and names only JSON, which is the default, raw, which takes what has no route, and Sparkplug,
 * whose nodes the MQTT broker commands.
 */
package io.headwater.core.format.registry;
