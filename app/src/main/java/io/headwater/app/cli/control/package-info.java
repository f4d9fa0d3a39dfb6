/** The commands that set up, run and steer a gateway. They block the main thread. */
package io.headwater.app.cli.control;
