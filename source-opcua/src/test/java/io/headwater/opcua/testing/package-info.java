/** The test server, which the system tests use too. */
package io.headwater.opcua.testing;
