/** The commands that show what a gateway does. They block the main thread, and change nothing. */
package io.headwater.app.cli.observe;
