package io.headwater.core.source;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.Tls;
import org.jspecify.annotations.Nullable;

/** The settings that every entry of {@code listeners} has, whatever its protocol. */
public record ListenerConfig(
    Protocol protocol,
    Address address,
    Tls.@Nullable Paths tls,
    boolean anonymous,
    boolean plaintextSecrets) {}
