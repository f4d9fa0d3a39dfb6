/**
 * The set-up of Logback, and the newest lines for the admin API. It runs on the thread that logs.
 * An event is always one line, with no control character.
 */
package io.headwater.app.log;
