/**
 * Runs operators' SQL, on the query threads or on the thread of a command. A query is one statement
 * that only reads tables, and its time, rows and bytes are bounded.
 */
package io.headwater.local.query;
