package io.headwater.core.shape;

import io.headwater.core.destination.Row;

/** A row as its route made it, before it is fitted to its table. */
public record ShapedRow(Row row, FitRules rules) {}
