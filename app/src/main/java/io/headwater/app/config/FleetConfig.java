package io.headwater.app.config;

import io.headwater.app.fleet.FleetFile;
import io.headwater.app.fleet.FleetSettings;
import org.jspecify.annotations.Nullable;

/**
 * What {@code fleet_config} adds to a config.
 *
 * @param local kept so that a pull does not apply, or trip over, an edit that nobody has reloaded
 * @param file the fleet file that is part of the config, or null if there is none yet
 * @param fault why no stored file is part of it, although there is one
 */
public record FleetConfig(
    FleetSettings settings, LocalFiles local, @Nullable FleetFile file, @Nullable String fault) {}
