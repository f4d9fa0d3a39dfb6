/**
 * The commands that print SQL and routes for tables. They block the main thread, and run none of
 * what they print.
 */
package io.headwater.app.cli.table;
