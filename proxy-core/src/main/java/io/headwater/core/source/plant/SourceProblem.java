package io.headwater.core.source.plant;

import io.headwater.core.text.Text;

/** What is wrong with a source, and what to do about it. The error may quote the peer. */
public record SourceProblem(String error, String advice) {
  static final SourceProblem NONE = new SourceProblem("", "");

  private static final int MAX_ERROR_CHARS = 500;

  public SourceProblem {
    error = Text.printable(Text.shorten(error, MAX_ERROR_CHARS));
  }
}
