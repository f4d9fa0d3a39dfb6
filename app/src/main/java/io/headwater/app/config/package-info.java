/**
 * The whole config, and the lists of adapters whose readers it calls. Loading blocks the caller,
 * contacts nothing, and gives an immutable result.
 */
package io.headwater.app.config;
