package io.headwater.grpc.zerobus;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import java.util.Arrays;

/** A message's values in the order of their field numbers, since protobuf lets them come mixed. */
final class FieldIndex {
  private final ProtoView message;

  /** Each entry has a field number in its upper half, and the value's offset in its lower. */
  private final long[] entries;

  FieldIndex(ProtoView message) throws Malformed {
    this.message = message;
    int count = 0;
    for (ProtoView.Cursor each = message.fields(); each.next(); ) {
      count++;
    }
    this.entries = new long[count];
    ProtoView.Cursor each = message.fields();
    for (int i = 0, start = 0; each.next(); i++, start = each.position()) {
      entries[i] = ((long) each.field() << Integer.SIZE) | start;
    }
    Arrays.sort(entries);
  }

  int size() {
    return entries.length;
  }

  int numberAt(int index) {
    return (int) (entries[index] >>> Integer.SIZE);
  }

  /** The index after the last value of the field at {@code index}. */
  int endOfField(int index) {
    int end = index + 1;
    while (end < entries.length && numberAt(end) == numberAt(index)) {
      end++;
    }
    return end;
  }

  boolean has(int number) {
    int found = Arrays.binarySearch(entries, (long) number << Integer.SIZE);
    int index = found >= 0 ? found : -found - 1;
    return index < entries.length && numberAt(index) == number;
  }

  ProtoView.Cursor at(int index) throws Malformed {
    int start = (int) entries[index];
    ProtoView.Cursor cursor =
        new ProtoView(message.bytes(), message.offset() + start, message.length() - start).fields();
    cursor.next();
    return cursor;
  }
}
