/**
 * The expressions of {@code where} and {@code compute}. EvalEx parses and evaluates them, with only
 * the operators and functions that are listed here: each checks its operands' types, treats null as
 * SQL does, and takes time that no value can raise beyond the value's length.
 *
 * <p>An expression is compiled on the thread that loads the config, and any thread may then
 * evaluate it. No failure quotes a value, since the value may be one that its route drops.
 */
package io.headwater.core.expression;
