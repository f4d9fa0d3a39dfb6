/** The commands that suggest routes and tables, and that make them. They block the main thread. */
package io.headwater.app.cli.table;
