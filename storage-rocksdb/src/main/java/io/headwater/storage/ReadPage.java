package io.headwater.storage;

import java.util.ArrayList;
import java.util.List;

/** The items of one read: up to a number and a size, and at least one. */
final class ReadPage<T> {
  private final List<T> items = new ArrayList<>();
  private final int maxItems;
  private long bytesLeft;

  ReadPage(int maxItems, long maxBytes) {
    this.maxItems = maxItems;
    this.bytesLeft = maxBytes;
  }

  /** Takes the item if it fits. Returns whether to go on. */
  boolean take(T item, long bytes) {
    bytesLeft -= bytes;
    if (bytesLeft < 0 && !items.isEmpty()) {
      return false;
    }
    items.add(item);
    return items.size() < maxItems;
  }

  List<T> items() {
    return items;
  }
}
