/** The command that writes a config, or gives one a new destination. It blocks the main thread. */
package io.headwater.app.cli.init;
