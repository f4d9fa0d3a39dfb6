/** The rows of an OPC UA source. It has no state, so any thread may use it. */
package io.headwater.core.format.opcua;
