package io.headwater.app.config;

import java.util.Objects;

/** The version of Headwater that is running. */
public final class ProductVersion {
  /** From the jar's manifest, which classes that are not packaged lack. */
  public static final String TEXT =
      Objects.requireNonNullElse(
          ProductVersion.class.getPackage().getImplementationVersion(), "unpackaged");

  private ProductVersion() {}
}
