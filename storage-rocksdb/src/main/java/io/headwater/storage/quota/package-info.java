/**
 * Decides who may use the queue's room, by sender, table and priority. Senders' threads ask it,
 * event loops too, and its answers come from memory. Those who hold the most are refused first.
 */
package io.headwater.storage.quota;
