package io.headwater.core.fit;

import io.headwater.core.model.SystemColumn;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The gateway's identity, as its system columns state it.
 *
 * @param store asked for each row, since a salvage gives the store a new identity
 * @param systemColumns the system columns that every table is asked to have
 */
public record GatewayIdentity(
    String gateway, Supplier<UUID> store, Set<SystemColumn> systemColumns) {}
