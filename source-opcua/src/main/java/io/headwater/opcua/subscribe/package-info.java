/**
 * The running source. One thread of its own does all that is here, one request at a time.
 *
 * <p>Milo acknowledges a notification before it delivers it, so this package has its own Publish
 * loop. A message's rows and its sequence number are one commit, and the next request acknowledges
 * it. After a crash or a broken link, the source takes its session or its subscriptions back, and
 * asks for the messages after the stored number. So none is lost while the server has it, and none
 * is stored twice.
 */
package io.headwater.opcua.subscribe;
