package io.headwater.storage;

import io.headwater.core.queue.Progress;
import java.util.List;

/**
 * How far one destination is with all tables, at one moment.
 *
 * @param idle the summed counts of the empty tables that are no longer listed
 */
public record Standing(List<Progress> tables, Progress idle) {}
