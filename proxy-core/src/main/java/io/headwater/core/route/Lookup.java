package io.headwater.core.route;

import io.headwater.core.lookup.LookupTable;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code lookup}.
 *
 * @param key the column or field whose value picks a line
 * @param digest that of the table
 * @param table null for a removed route whose table is no longer kept
 */
public record Lookup(String key, String digest, @Nullable LookupTable table) {}
