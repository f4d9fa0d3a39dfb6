/**
 * {@code headwater check}, which blocks the main thread. It contacts a cloud only with {@code
 * --connect} or {@code --write}, and sends a row only with {@code --write}.
 */
package io.headwater.app.cli.check;
