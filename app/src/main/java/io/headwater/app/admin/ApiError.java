package io.headwater.app.admin;

import org.jspecify.annotations.Nullable;

/** An admin call that is answered with an error. */
public final class ApiError extends Exception {
  private static final long serialVersionUID = 1L;

  final int status;
  final String code;

  ApiError(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  static ApiError badRequest(@Nullable String message) {
    return new ApiError(400, "INVALID_PARAMETER_VALUE", String.valueOf(message));
  }

  public static ApiError unavailable(String message) {
    return new ApiError(503, "TEMPORARILY_UNAVAILABLE", message);
  }

  static ApiError notFound() {
    String message = "the admin listener has no such request; records go to the http listener";
    return new ApiError(404, "NOT_FOUND", message);
  }

  static ApiError unauthenticated(String message) {
    return new ApiError(401, "UNAUTHENTICATED", message);
  }
}
