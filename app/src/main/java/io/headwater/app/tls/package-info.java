/**
 * The site's certificate authority, for the {@code tls} commands. Every call blocks the command's
 * thread. A running gateway only reads the files that are made here, and so never loads this
 * package or BouncyCastle.
 */
package io.headwater.app.tls;
