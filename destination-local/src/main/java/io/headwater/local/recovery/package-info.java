/**
 * Mends a damaged database without an operator, on the writer's thread and while no query runs. It
 * saves every readable row, sets the damaged files aside and reports what was lost. A power cut at
 * any step leaves the old file or the new one whole.
 */
package io.headwater.local.recovery;
