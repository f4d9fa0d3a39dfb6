/**
 * The OPC UA source, on Eclipse Milo, and its part in the commands. Those block the main thread. No
 * class of Milo is loaded until the config has such a source.
 */
package io.headwater.opcua;
