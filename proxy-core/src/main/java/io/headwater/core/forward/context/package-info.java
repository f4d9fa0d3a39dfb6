/** The settings of a forwarder, and the context that all its parts are given. All are immutable. */
package io.headwater.core.forward.context;
