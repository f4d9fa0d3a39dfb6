package io.headwater.storage.ledger;

import io.headwater.core.queue.TableProgress;
import java.util.List;

/**
 * How far one destination is with all tables, at one moment.
 *
 * @param idle the summed counts of the empty tables that are no longer listed
 */
public record DestinationProgress(List<TableProgress> tables, TableProgress idle) {}
