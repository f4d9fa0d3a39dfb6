package io.headwater.app.cli.context;

import io.headwater.app.config.Adapters;
import io.headwater.core.destination.type.DestinationType;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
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
    List<DestinationType> types = Adapters.BUILT_IN.destinations();
    for (DestinationType type : types) {
      if (type.name().equalsIgnoreCase(name)) {
        return type;
      }
    }
    // Worded as picocli words a wrong value of an enum.
    List<String> names = types.stream().map(type -> type.name().toUpperCase(Locale.ROOT)).toList();
    throw new TypeConversionException(
        "expected one of " + names + " (case-insensitive) but was '" + name + "'");
  }
}
