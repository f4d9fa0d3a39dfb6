package io.headwater.app.config;

import io.headwater.core.model.TableName;
import java.time.Duration;

/** The table that gets a row about the gateway after each interval. */
public record HealthConfig(TableName table, Duration interval) {}
