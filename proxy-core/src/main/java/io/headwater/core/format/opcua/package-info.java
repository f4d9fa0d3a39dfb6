/** The rows of an OPC UA source. Stateless. */
package io.headwater.core.format.opcua;
