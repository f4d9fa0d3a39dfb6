/**
 * What the gateway says about itself, as immutable records that any thread may read. The metrics,
 * the health table, the CLI and the console all read these. The admin API writes them as JSON, with
 * each component's name in snake case, so renaming a component changes that API.
 */
package io.headwater.core.status;
