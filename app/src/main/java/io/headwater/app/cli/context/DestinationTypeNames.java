package io.headwater.app.cli.context;

import io.headwater.app.config.Adapters;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.destination.type.DestinationType;
import java.util.Iterator;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Lists and reads the values of an option that names a type of destination. */
public final class DestinationTypeNames
    implements Iterable<String>, ITypeConverter<DestinationType> {
  @Override
  public Iterator<String> iterator() {
    return Adapters.BUILT_IN.destinations().stream().map(DestinationType::name).iterator();
  }

  @Override
  public DestinationType convert(String name) {
    try {
      return ValueParsers.oneOf(Adapters.BUILT_IN.destinations(), DestinationType::name)
          .apply(name);
    } catch (IllegalArgumentException unknown) {
      throw new TypeConversionException(unknown.getMessage());
    }
  }
}
