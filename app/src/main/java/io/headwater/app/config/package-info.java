/**
 * The whole config, and the lists of adapters whose readers it calls. Loading blocks the caller's
 * thread, contacts nothing, and gives an immutable result.
 */
package io.headwater.app.config;
