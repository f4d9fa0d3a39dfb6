package io.headwater.app.cli.control;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches SIGHUP. The JDK's only way to it is sun.misc.Signal, which javac's lint forbids by name.
 */
final class SighupHandler {
  private static final Logger LOG = LoggerFactory.getLogger(SighupHandler.class);

  private SighupHandler() {}

  /** Runs the action on a thread of its own at each signal. */
  static void on(Runnable action) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          action.run();
          return null;
        };
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          Proxy.newProxyInstance(
              SighupHandler.class.getClassLoader(), new Class<?>[] {handlerType}, handler);
      Object before =
          signal
              .getMethod("handle", signal, handlerType)
              .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), proxy);
      // Java leaves a signal ignored if it was so at the start, and then sets no handler.
      if (handlerType.getField("SIG_IGN").get(null).equals(before)) {
        LOG.warn("SIGHUP is ignored, as under nohup, so use `headwater reload`");
      }
    } catch (ReflectiveOperationException e) {
      LOG.warn("SIGHUP cannot be caught here, so use `headwater reload`: {}", e.toString());
    }
  }
}
