package io.headwater.mqtt.hivemq;

import com.hivemq.persistence.clientsession.SharedSubscriptionService.SharedSubscription;
import com.hivemq.util.Topics;
import io.headwater.mqtt.session.ClientIdentity;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may subscribe where, and which messages a subscription gets. A message with no sender
 * is the gateway's own.
 *
 * <p>An anonymous subscriber never gets a signed-in client's message. What a Sparkplug node
 * subscribes to needs no grant, since a node gives up if a filter is refused. Without a grant it
 * gets only the gateway's own messages there and, if it has signed in, the state of any host. The
 * same holds for another broker, which mostly bridges all of Sparkplug's topics.
 */
public final class SubscriptionPolicy {
  private static final Pattern HOST_STATE = Pattern.compile("(spBv1\\.0/)?STATE/[^/]+");

  /** The filters of Sparkplug nodes. Eclipse Tahu adds its own NDEATH and its host's bare id. */
  private static final Pattern NODE_FILTER =
      Pattern.compile("spBv1\\.0/[^/#]+(/(NCMD|DCMD|NDEATH)/.+)?|" + HOST_STATE, Pattern.DOTALL);

  private static final String SHARE = "$share/";
  private static final char ANONYMOUS_GROUP = 'a';
  private static final char SIGNED_IN_GROUP = 's';

  private final Function<String, @Nullable ClientIdentity> bySessionId;

  SubscriptionPolicy(Function<String, @Nullable ClientIdentity> bySessionId) {
    this.bySessionId = bySessionId;
  }

  public static boolean isValid(String filter) {
    return Topics.isValidToSubscribe(filter);
  }

  public static boolean maySubscribe(ClientIdentity subscriber, String filter) {
    SharedSubscription shared = Topics.checkForSharedSubscription(filter);
    return shared == null
        ? isGranted(subscriber, filter)
            || NODE_FILTER.matcher(filter).matches()
            || (subscriber.isBridge() && filter.startsWith("spBv1.0/"))
        : isGranted(subscriber, shared.getTopicFilter());
  }

  /**
   * The filter as HiveMQ knows it. A group has one queue for all its members, so anonymous and
   * signed-in members get groups of their own.
   */
  public static String forHiveMq(ClientIdentity subscriber, String filter) {
    if (!Topics.isSharedSubscriptionTopic(filter)) {
      return filter;
    }
    char kind = subscriber.principal().isAnonymous() ? ANONYMOUS_GROUP : SIGNED_IN_GROUP;
    return SHARE + kind + filter.substring(SHARE.length());
  }

  /** Whether a group, under the name that {@link #forHiveMq} gave it, gets the sender's message. */
  static boolean groupMayReceive(String group, @Nullable ClientIdentity sender) {
    return group.charAt(0) == SIGNED_IN_GROUP || sender == null || sender.principal().isAnonymous();
  }

  /** Whether a session whose subscription matches the topic gets the sender's message. */
  boolean mayReceive(
      String sessionId, boolean noLocal, String topic, @Nullable ClientIdentity sender) {
    if (sender == null) {
      return true;
    }
    ClientIdentity subscriber = bySessionId.apply(sessionId);
    if (subscriber == null
        || (noLocal && sessionId.equals(sender.sessionId()))
        || (subscriber.principal().isAnonymous() && !sender.principal().isAnonymous())) {
      return false;
    }
    // Any other topic matches only a filter that was granted.
    boolean mayBeForNodes = topic.startsWith("spBv1.0/") || topic.startsWith("STATE/");
    return !mayBeForNodes
        || isGranted(subscriber, topic)
        || (subscriber.maySubscribeAtAll() && HOST_STATE.matcher(topic).matches());
  }

  private static boolean isGranted(ClientIdentity subscriber, String filter) {
    return subscriber.maySubscribeAtAll() && subscriber.principal().maySubscribe(filter);
  }
}
