/**
 * Pulls the fleet file, and keeps it on disk. {@link io.headwater.app.fleet.FleetPuller} has the
 * one thread that downloads, applies and stores a file, and exists only with a {@code
 * fleet_config}. The stored files are also read by whichever thread loads the config.
 */
package io.headwater.app.fleet;
