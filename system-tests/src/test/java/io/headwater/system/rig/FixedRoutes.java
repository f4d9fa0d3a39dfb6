package io.headwater.system.rig;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/** What a healer sees of a gateway where only the schemas change. */
public record FixedRoutes(Forwarder forwarder) implements DeadLetterRetrier.FitConditions {
  @Override
  public String routesFingerprint() {
    return "fixed";
  }

  @Override
  public @Nullable TableSchema schema(TableName table) {
    return forwarder.schemas().kept(table);
  }

  @Override
  public long births() {
    return 0;
  }
}
