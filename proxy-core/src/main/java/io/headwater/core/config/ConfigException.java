package io.headwater.core.config;

import io.headwater.core.text.Text;

/** The config is invalid. The message is one line: the file, the line number, and advice. */
public final class ConfigException extends Exception {
  private static final long serialVersionUID = 1L;

  ConfigException(String message) {
    super(Text.printable(message));
  }
}
