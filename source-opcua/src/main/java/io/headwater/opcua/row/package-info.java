/** Turns a node's value into a row of JSON, on the source's own thread. */
package io.headwater.opcua.row;
