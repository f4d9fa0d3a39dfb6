package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The health of a table or a destination, with its cause.
 *
 * @param problem the kind of failure that holds the records, if one does
 * @param rejectedRows the bad rows found lately, if the destination keeps rejecting rows
 * @param searchStreams the streams spent on finding them
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DeliveryStatus(
    Health health,
    @Nullable String problem,
    @Nullable String lastError,
    @Nullable String advice,
    @Nullable String since,
    @Nullable Long rejectedRows,
    @Nullable Long searchStreams) {}
