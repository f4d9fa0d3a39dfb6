package io.headwater.core.forward.badrows;

import java.time.Instant;

/**
 * What rejected rows have lately cost a table.
 *
 * @param since the first of the rejections, for display only
 * @param rows the bad rows that were found, and are dead letters
 * @param streams the streams that the search used up
 * @param reason the destination's words at the last rejection
 */
public record BadRowReport(Instant since, long rows, long streams, String reason, String advice) {}
