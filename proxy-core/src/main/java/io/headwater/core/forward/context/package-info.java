/** The settings of a forwarder, and the context of all its parts. Any thread may read them. */
package io.headwater.core.forward.context;
