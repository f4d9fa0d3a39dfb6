/**
 * Works out what is wrong with the gateway, once, for the status, the devices, the console, the
 * metrics and the health table. It reads and writes no file. Any thread may ask the {@link
 * io.headwater.app.problems.ProblemFinder}, whose lock guards the other classes' history.
 */
package io.headwater.app.problems;
