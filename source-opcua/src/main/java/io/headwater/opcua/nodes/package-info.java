/**
 * Finds the nodes that a source wants, by their addresses or by browsing. Every call blocks the
 * thread of the source or the command.
 */
package io.headwater.opcua.nodes;
