/**
 * The API by which the gateway and its adapters read their keys of the YAML config. It runs on the
 * thread that loads the file. Every error names its line, and none shows a secret.
 */
package io.headwater.core.config;
