/**
 * Finds credentials in paths, headers and forms, so that none is stored or sent on. It has no
 * state.
 */
package io.headwater.core.redact;
