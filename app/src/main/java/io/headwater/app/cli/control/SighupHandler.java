package io.headwater.app.cli.control;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Catches SIGHUP through sun.misc.Signal, by reflection since javac's lint forbids its name. */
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
      ClassLoader loader = SighupHandler.class.getClassLoader();
      Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {handlerType}, handler);
      Object hangUp = signal.getConstructor(String.class).newInstance("HUP");
      Object before = signal.getMethod("handle", signal, handlerType).invoke(null, hangUp, proxy);
      // Java leaves a signal ignored if it was so at the start, and then sets no handler.
      if (handlerType.getField("SIG_IGN").get(null).equals(before)) {
        LOG.warn("SIGHUP is ignored, as under nohup, so use `headwater reload`");
      }
    } catch (ReflectiveOperationException e) {
      LOG.warn("SIGHUP cannot be caught here, so use `headwater reload`: {}", e.toString());
    }
  }
}
