/**
 * The Databricks destination: its config and its SQL, which run on the thread that loads the config
 * and load no native code. Rows go through {@code sdk}, or on a metered link through {@code
 * metered}, which chooses between the SDK and {@code flight}.
 */
package io.headwater.zerobus;
