package io.headwater.core.format.csv;

/**
 * Which cells a file puts in quotes. Quotes mark a number as text only if other cells lack them.
 */
enum CsvQuotes {
  SOME_CELLS,
  ALL_BUT_HEADER,
  ALL
}
