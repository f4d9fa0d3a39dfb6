/** The keys of an OPC UA source. All here is immutable, so any thread may use it. */
package io.headwater.opcua.config;
