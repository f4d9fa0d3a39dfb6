package io.headwater.system.rig.protocol;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/** Has Kafka's client show the token in its login module's options, however old that is. */
public final class GivenToken implements AuthenticateCallbackHandler {
  private String token;

  @Override
  public void configure(
      Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> modules) {
    token = (String) modules.get(0).getOptions().get("token");
  }

  @Override
  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    for (Callback callback : callbacks) {
      if (!(callback instanceof OAuthBearerTokenCallback asking)) {
        throw new UnsupportedCallbackException(callback);
      }
      long now = System.currentTimeMillis();
      asking.token(
          new BasicOAuthBearerToken(
              token, Set.of(), now + TimeUnit.HOURS.toMillis(1), "given", now));
    }
  }

  @Override
  public void close() {
    // It holds only text.
  }
}
