/**
 * The CSV format, as spreadsheets and data loggers write it. Decoding keeps no state, and runs on
 * the caller's thread.
 *
 * <p>{@code CsvText} cuts off what the route skips, and {@code CsvSeparator} picks the separator.
 * In a first pass, {@code CsvLayout} sorts the lines into headers, rows and the rest, and tallies
 * each column. In a second, {@code CsvDecoder} writes the rows. A line that might be a row is never
 * skipped on a guess: the file is refused, and the reason names the route's key that settles it.
 * {@code CsvTable} reads a lookup file, whose header it knows by a name, with the same parts.
 */
package io.headwater.core.format.csv;
