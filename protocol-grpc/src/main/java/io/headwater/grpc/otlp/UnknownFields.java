package io.headwater.grpc.otlp;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds unknown fields that stand in for a message's content. OTLP asks that unknown fields be
 * ignored. But in a message that lacks its content, an unknown field is probably that content,
 * misspelled or of another signal or version, and would be lost.
 */
final class UnknownFields {
  /** Protobuf's highest field number. It holds the name of a JSON object's first unknown member. */
  static final int JSON_NAME = (1 << 29) - 1;

  private UnknownFields() {}

  /**
   * Why a message that lacks its content is not merely empty, or null if it is.
   *
   * @param known the numbers of the fields that it may have all the same
   */
  static @Nullable String reasonToReject(String content, ProtoView message, Set<Integer> known)
      throws Malformed {
    for (ProtoView.Cursor each = message.fields(); each.next(); ) {
      if (!known.contains(each.field())) {
        Object name = each.field() == JSON_NAME ? Text.quote(each.value().text()) : each.field();
        return "in place of " + content + " it has the unknown field " + name;
      }
    }
    return null;
  }

  /** Rejects the item if {@link #reasonToReject} gives a reason. */
  static void requireNone(String content, ProtoView message, Set<Integer> known)
      throws IOException {
    String reason = reasonToReject(content, message, known);
    if (reason != null) {
      throw new RowRejection(reason);
    }
  }
}
