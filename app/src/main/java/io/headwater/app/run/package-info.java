/**
 * A running gateway: it wires the store, the sources and the destinations, reloads them, collects
 * their status and stops them in order. Starting and reloading block the caller, and periodic tasks
 * have their own threads. A reload prepares every part before it applies any.
 */
package io.headwater.app.run;
