/**
 * Reads and checks the config's {@code routes}, on the thread that loads the config. A format's own
 * keys are read by that format. Every error names its line.
 */
package io.headwater.core.route.config;
