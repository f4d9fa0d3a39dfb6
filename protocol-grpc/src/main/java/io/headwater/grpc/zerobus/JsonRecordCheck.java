package io.headwater.grpc.zerobus;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import org.jspecify.annotations.Nullable;

/** Checks that a JSON record is exactly one object. The intake checks all else about it. */
final class JsonRecordCheck {
  private JsonRecordCheck() {}

  /** Checks a record. Once joined, two halves could make one record, or one pass for several. */
  static void requireOneObject(ProtoView record) throws Refusal {
    Refusal fault = faultOf(record);
    if (fault != null) {
      throw fault;
    }
  }

  static @Nullable Refusal faultOf(ProtoView record) {
    byte[] bytes = record.bytes();
    int end = record.offset() + record.length();
    int depth = 0;
    int objects = 0;
    boolean inString = false;
    boolean escaped = false;
    for (int at = record.offset(); at < end; at++) {
      byte next = bytes[at];
      if (inString) {
        inString = escaped || next != '"';
        escaped = !escaped && next == '\\';
      } else if (next == '{') {
        objects += depth++ == 0 ? 1 : 0;
      } else if (depth > 0) {
        inString = next == '"';
        depth -= next == '}' ? 1 : 0;
      } else if (next != ' ' && next != '\n' && next != '\r' && next != '\t') {
        return notOneObject();
      }
    }
    return depth != 0 || objects != 1 ? notOneObject() : null;
  }

  private static Refusal notOneObject() {
    return undecodable("a record must be one whole JSON object");
  }
}
