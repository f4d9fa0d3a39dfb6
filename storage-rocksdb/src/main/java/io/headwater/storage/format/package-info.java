/**
 * The keys and values that the store writes. A change here changes the store's format. Every value
 * has a checksum and names its own key. Each reader and writer is for one thread.
 */
package io.headwater.storage.format;
