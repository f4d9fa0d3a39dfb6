/**
 * Finds credentials in paths, headers and forms, so that none is stored or sent on. It has no
 * state, so any thread may use it.
 */
package io.headwater.core.redact;
