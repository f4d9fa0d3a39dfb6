package io.headwater.app.fleet;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.text.Sizes;

/** One version of a fleet file, byte for byte as it was published. Immutable. */
public final class FleetFile {
  public static final int MAX_BYTES = Sizes.MB;

  private final byte[] content;
  private final HashCode sha256;
  private final Validators validators;

  public FleetFile(byte[] content) {
    this(content, Validators.NONE);
  }

  FleetFile(byte[] content, Validators validators) {
    this.content = content.clone();
    this.sha256 = Hashing.sha256().hashBytes(content);
    this.validators = validators;
  }

  public String id() {
    return ConfigFile.idOf(sha256);
  }

  public byte[] content() {
    return content.clone();
  }

  int size() {
    return content.length;
  }

  String sha256() {
    return sha256.toString();
  }

  Validators validators() {
    return validators;
  }
}
