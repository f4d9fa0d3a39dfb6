/**
 * The admin port and its client, with the one mechanism by which a command is declared, served and
 * called. It knows no command: {@code app.api} lists them. The server's event loop routes and
 * guards requests, and a command runs where its {@link io.headwater.app.admin.CommandKind} says.
 * The client blocks the thread of the CLI.
 */
package io.headwater.app.admin;
