/**
 * The commands that contact one of the config's {@code sources}. They block the main thread, and
 * need no running gateway.
 */
package io.headwater.app.cli.source;
