/**
 * The web console's files and commands. Views come from memory, on the admin event loop; slow calls
 * get a thread each. The history, the groups and the samples of payloads are all bounded.
 */
package io.headwater.app.console;
