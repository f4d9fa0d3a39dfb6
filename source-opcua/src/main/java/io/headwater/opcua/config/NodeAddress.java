package io.headwater.opcua.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.jspecify.annotations.Nullable;

/** A node's id as it is written, with its namespace's URI or index. Rows carry this text. */
public record NodeAddress(String text) {
  private static final Pattern FORM =
      Pattern.compile("(?s)(?:nsu=([^;]+);|ns=(\\d{1,5});)?([isgb]=.+)");

  public NodeAddress {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()
        || NodeId.parseOrNull(parts.group(3)) == null
        || (parts.group(2) != null && Integer.parseInt(parts.group(2)) > UShort.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "write a node's id as nsu=URI;s=TEXT or ns=2;s=TEXT, with i= for a number, g= for a GUID"
              + " or b= for base64; `headwater browse` lists them");
    }
  }

  /** The address by the namespace's URI, which outlasts a change of its index. */
  public static NodeAddress of(NodeId id, NamespaceTable namespaces) {
    String uri = namespaces.get(id.getNamespaceIndex());
    if (uri == null || uri.isEmpty() || id.getNamespaceIndex().intValue() == 0) {
      return new NodeAddress(id.toParseableString());
    }
    String identifier = id.toParseableString().replaceFirst("^ns=\\d+;", "");
    return new NodeAddress("nsu=" + uri.replace(";", "%3B") + ";" + identifier);
  }

  /** The node's id on a server with these namespaces, or null if it lacks the URI. */
  public @Nullable NodeId resolve(NamespaceTable namespaces) {
    if (!text.startsWith("nsu=")) {
      return NodeId.parse(text);
    }
    int end = text.indexOf(';');
    String uri = text.substring("nsu=".length(), end);
    UShort index = namespaces.getIndex(uri);
    if (index == null) {
      index = namespaces.getIndex(uri.replaceAll("%3[Bb]", ";"));
    }
    return index == null ? null : NodeId.parse(text.substring(end + 1)).withNamespaceIndex(index);
  }
}
