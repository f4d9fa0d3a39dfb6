/**
 * The extension point for destinations. A {@code DestinationType} reads its own keys into settings,
 * which then make the destination and its SQL. The keys that all types share are read here. This
 * runs on the thread that loads the config, and contacts nothing.
 */
package io.headwater.core.destination.type;
