/**
 * The port of a destination that keeps its rows on this machine, where operators can query them.
 * The gateway calls a {@link io.headwater.core.destination.database.LocalDatabase} from any thread.
 * A command queries the files of a stopped gateway on its own thread.
 */
package io.headwater.core.destination.database;
