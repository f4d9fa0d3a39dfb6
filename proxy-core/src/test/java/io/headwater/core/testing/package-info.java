/**
 * What the tests of every module share: a queue in memory, the contract that every queue keeps, a
 * clock that a test moves, certificates and clients for listeners, and the server and the proxy
 * that the clouds' stand-ins are built on. It is the module's test jar.
 */
package io.headwater.core.testing;
