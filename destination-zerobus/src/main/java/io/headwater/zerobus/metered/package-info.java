/**
 * Chooses each table's transport on a metered link: Arrow Flight where it works, else JSON through
 * the SDK. To change it, a stream ends and the forwarder reopens it from the first unconfirmed
 * record, so a refusal of Arrow costs bytes and never a record. The forwarder, the Flight client's
 * event loop and the SDK's threads all call in, and no call blocks.
 */
package io.headwater.zerobus.metered;
