package io.headwater.app.config;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code listeners}.
 *
 * @param advertised where Kafka clients are told to connect, if not where they did
 */
public record ListenerConfig(Protocol protocol, Address address, @Nullable Address advertised) {}
