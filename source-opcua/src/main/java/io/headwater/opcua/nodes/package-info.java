/** Finds the nodes that a source wants, by their addresses or by browsing. Every call blocks. */
package io.headwater.opcua.nodes;
