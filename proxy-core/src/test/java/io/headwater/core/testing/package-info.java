/**
 * What the tests of every module share: a queue in memory, the contract that every queue keeps, a
 * clock that a test moves, and certificates and clients for listeners. It is the module's test jar.
 */
package io.headwater.core.testing;
