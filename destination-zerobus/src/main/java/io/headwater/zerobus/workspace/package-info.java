/**
 * Asks the Databricks workspace for tokens and for tables' schemas, and words the failures of the
 * workspace and of Zerobus. Requests block, so they run on small thread pools of their own. Replies
 * are bounded in size and time, and no failure's text holds a secret.
 */
package io.headwater.zerobus.workspace;
