/**
 * What operators see of the traffic: devices, counts of what was left out, and taps. All of it is
 * in memory and bounded. The queue's writer and the event loops update it, so nothing here blocks.
 */
package io.headwater.core.watch;
