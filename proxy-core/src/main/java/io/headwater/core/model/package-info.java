/**
 * Records, their envelopes and dead letters: the immutable values that all modules and threads
 * share. The names of enum constants are stored on disk where the enum says so.
 */
package io.headwater.core.model;
