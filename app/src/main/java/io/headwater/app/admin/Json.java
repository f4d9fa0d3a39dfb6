package io.headwater.app.admin;

import com.fasterxml.jackson.databind.ObjectMapper;

/** The JSON of the admin API and the CLI. */
public final class Json {
  public static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}
}
