/**
 * The list of payload formats, which any thread may read. Other code asks a format for its traits,
 * and names only JSON (the default), raw (for what has no route), form (a URL's query is one) and
 * Sparkplug (whose nodes the MQTT broker commands).
 */
package io.headwater.core.format.registry;
