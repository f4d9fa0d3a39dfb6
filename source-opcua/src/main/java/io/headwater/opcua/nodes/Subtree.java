package io.headwater.opcua.nodes;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import io.headwater.opcua.session.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseDirection;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseResultMask;
import org.eclipse.milo.opcua.stack.core.types.enumerated.NodeClass;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseNextRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseNextResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseResult;
import org.eclipse.milo.opcua.stack.core.types.structured.ReferenceDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.ViewDescription;
import org.eclipse.milo.opcua.stack.core.util.Lists;
import org.jspecify.annotations.Nullable;

/**
 * The variables below one node, found level by level. Each is named by its path of browse names,
 * joined by dots. Properties and the server's own diagnostics are left out.
 */
public final class Subtree {
  private static final NodeId HIERARCHICAL_REFERENCES = new NodeId(0, 33);
  private static final NodeId HAS_PROPERTY = new NodeId(0, 46);
  private static final NodeId SERVER = new NodeId(0, 2253);
  private static final ViewDescription WHOLE_SERVER =
      new ViewDescription(NodeId.NULL_VALUE, DateTime.NULL_VALUE, uint(0));

  private static final int REFERENCES_PER_REPLY = 500;
  private static final int MAX_LISTED_FOLDERS = 200;

  /** Of a path and of an id. This also bounds the depth. */
  private static final int MAX_CHARS = 500;

  /** The references that may be looked at for each variable allowed, and in any case. */
  private static final int WORK_PER_VARIABLE = 10;

  private static final int MIN_WORK = 10_000;

  private final Session session;
  private final NamespaceTable namespaces;
  private final int maxVariables;
  private final Map<String, NodeId> variables = new LinkedHashMap<>();
  private final Map<String, NodeId> folders = new LinkedHashMap<>();
  private final Set<NodeId> seen = new HashSet<>(Set.of(SERVER));
  private List<Parent> nextLevel = new ArrayList<>();
  private int workLeft;
  private int depth;
  private boolean isCut;
  private @Nullable StatusCode failure;

  private record Parent(NodeId id, String prefix) {}

  private Subtree(Session session, NamespaceTable namespaces, int maxVariables) {
    this.session = session;
    this.namespaces = namespaces;
    this.maxVariables = maxVariables;
    this.workLeft = MIN_WORK + WORK_PER_VARIABLE * maxVariables;
  }

  public static Subtree browse(
      Session session, NamespaceTable namespaces, NodeId root, int maxVariables)
      throws UaException {
    Subtree tree = new Subtree(session, namespaces, maxVariables);
    tree.seen.add(root);
    tree.nextLevel.add(new Parent(root, ""));
    while (!tree.nextLevel.isEmpty() && !tree.isCut) {
      List<Parent> level = tree.nextLevel;
      tree.nextLevel = new ArrayList<>();
      tree.depth++;
      session.browses().run(level, tree::visit);
    }
    return tree;
  }

  public Map<String, NodeId> variables() {
    return variables;
  }

  /** The first objects of the top two levels. */
  public Map<String, NodeId> folders() {
    return folders;
  }

  /** Whether a bound ended the search. */
  public boolean isCut() {
    return isCut;
  }

  /** Why a node could not be browsed, or null if all could. */
  public @Nullable StatusCode failure() {
    return failure;
  }

  private List<Parent> visit(List<Parent> parents) throws UaException {
    List<BrowseResult> results = isCut ? List.of() : browseAtOnce(parents);
    List<Parent> again = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      // A server keeps few unfinished lists, so these are asked for alone once the others are done.
      if (results.get(i).getStatusCode().value() == StatusCodes.Bad_NoContinuationPoints) {
        again.add(parents.get(i));
      } else {
        addAll(parents.get(i), results.get(i));
      }
    }
    for (Parent parent : again) {
      addAll(parent, browseAtOnce(List.of(parent)).get(0));
    }
    return parents;
  }

  private void addAll(Parent parent, BrowseResult first) throws UaException {
    BrowseResult page = first;
    while (page != null) {
      if (page.getStatusCode().isBad()) {
        failure = page.getStatusCode();
      }
      Lists.ofNullable(page.getReferences()).forEach(child -> add(parent, child));
      isCut |= --workLeft < 0;
      page = page.getContinuationPoint().isNullOrEmpty() ? null : next(page.getContinuationPoint());
    }
  }

  private void add(Parent parent, ReferenceDescription child) {
    isCut |= --workLeft < 0;
    NodeId id = child.getNodeId().toNodeId(namespaces).orElse(null);
    if (isCut || id == null || HAS_PROPERTY.equals(child.getReferenceTypeId()) || !seen.add(id)) {
      return;
    }
    String path = parent.prefix() + child.getBrowseName().name();
    if (path.length() > MAX_CHARS || id.toParseableString().length() > MAX_CHARS || id.isNull()) {
      failure = new StatusCode(StatusCodes.Bad_BrowseNameInvalid);
      return;
    }
    if (child.getNodeClass() == NodeClass.Variable) {
      isCut = variables.size() == maxVariables;
      if (!isCut) {
        variables.put(variables.containsKey(path) ? path + "@" + id.getIdentifier() : path, id);
      }
    } else if (depth <= 2 && folders.size() < MAX_LISTED_FOLDERS) {
      folders.putIfAbsent(path, id);
    }
    nextLevel.add(new Parent(id, path + "."));
  }

  private List<BrowseResult> browseAtOnce(List<Parent> parents) throws UaException {
    BrowseDescription[] wanted =
        parents.stream().map(parent -> childrenOf(parent.id())).toArray(BrowseDescription[]::new);
    BrowseResponse reply =
        session.call(
            BrowseResponse.class,
            header -> new BrowseRequest(header, WHOLE_SERVER, uint(REFERENCES_PER_REPLY), wanted));
    List<BrowseResult> results = Lists.ofNullable(reply.getResults());
    if (results.size() != parents.size()) {
      throw new UaException(StatusCodes.Bad_UnknownResponse);
    }
    return results;
  }

  /** The next page. If the search has ended, this frees the server's list and returns null. */
  private @Nullable BrowseResult next(ByteString point) throws UaException {
    BrowseNextResponse reply =
        session.call(
            BrowseNextResponse.class,
            header -> new BrowseNextRequest(header, isCut, new ByteString[] {point}));
    return isCut ? null : Lists.ofNullable(reply.getResults()).get(0);
  }

  private static BrowseDescription childrenOf(NodeId node) {
    return new BrowseDescription(
        node,
        BrowseDirection.Forward,
        HIERARCHICAL_REFERENCES,
        true,
        uint(NodeClass.Object.getValue() | NodeClass.Variable.getValue()),
        uint(BrowseResultMask.All.getValue()));
  }
}
