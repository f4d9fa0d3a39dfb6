/**
 * What the sender and the receiver of Zerobus's Arrow Flight stream have in common. It needs no
 * Arrow library, and any thread may use it.
 */
package io.headwater.core.arrow;
