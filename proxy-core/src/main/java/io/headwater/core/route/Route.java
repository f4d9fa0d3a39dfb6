package io.headwater.core.route;

import io.headwater.core.model.Format;
import io.headwater.core.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code routes}.
 *
 * @param table null if the route ignores what it matches
 */
public record Route(SourcePattern match, @Nullable TableName table, Format format) {}
