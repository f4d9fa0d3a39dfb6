/**
 * Works out why a dead letter is one today, for the console and the commands. Calls may block, and
 * run on a command's own thread.
 */
package io.headwater.app.letters;
