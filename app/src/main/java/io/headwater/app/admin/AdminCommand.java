package io.headwater.app.admin;

import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.time.format.DateTimeParseException;

/**
 * One command of the admin API: a POST that needs the token. The server, the CLI's client and a run
 * on a stopped gateway's store all work from this declaration.
 *
 * @param <C> what the command acts on
 * @param request a record whose components are the body's fields, and required unless nullable
 */
public record AdminCommand<C, Q extends Record, A>(
    String path, CommandKind kind, Class<Q> request, Class<A> answer, Action<C, Q, A> action) {
  /** Does a command's work. An exception's message is one line for the operator. */
  @FunctionalInterface
  public interface Action<C, Q, A> {
    A run(C context, Q request, CommandOutput output) throws IOException, Refusal;
  }

  /** The request of a command that has no arguments. */
  public record NoArguments() {}

  /** Runs the command in this process. Blocks. */
  public A run(C context, Q arguments, CommandOutput output) throws IOException {
    try {
      return action.run(context, arguments, output);
    } catch (Refusal | IllegalArgumentException | DateTimeParseException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
