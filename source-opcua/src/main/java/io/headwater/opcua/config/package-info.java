/** The keys of an OPC UA source. All here is immutable. */
package io.headwater.opcua.config;
