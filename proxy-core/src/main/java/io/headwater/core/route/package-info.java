/**
 * Routes, and the {@code Router} that picks a message's table and format. All is immutable, so any
 * thread may use it, and a reload replaces the router whole.
 */
package io.headwater.core.route;
