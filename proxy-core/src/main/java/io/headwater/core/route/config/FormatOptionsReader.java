package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the keys of a route that say how its payloads are written. */
final class FormatOptionsReader {
  private FormatOptionsReader() {}

  static FormatOptions read(
      Section route, Formats formats, PayloadFormat format, boolean splitsTopLevel)
      throws ConfigException {
    List<PayloadFormat> configured = new ArrayList<>();
    for (PayloadFormat owner : formats.all()) {
      String key = owner.routeKeys().stream().filter(route::has).findFirst().orElse(null);
      // A route that leaves its format as json takes any that a sender's content type names.
      boolean mayBeDeclared = format == JsonFormat.JSON && !owner.mediaTypes().isEmpty();
      if (key != null && !owner.equals(format) && !mayBeDeclared) {
        throw route.error(
            key,
            key + " is for " + owner.name() + ": remove it, or write format: " + owner.label());
      } else if (key != null) {
        configured.add(owner);
      }
    }
    if (route.has("charset") && !format.isText()) {
      throw route.error("charset", "charset is for text, and this format is read as bytes");
    }
    String decimalMark = route.get("decimal_mark", ValueParsers::decimalMark, "");
    Charset charset = route.find("charset", FormatOptionsReader::charset);
    List<FormatOptions.OfFormat> ofFormats = new ArrayList<>();
    for (PayloadFormat owner : configured) {
      Optional.ofNullable(owner.readOptions(route)).ifPresent(ofFormats::add);
    }
    return new FormatOptions(splitsTopLevel, decimalMark, charset, List.copyOf(ofFormats));
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      throw new IllegalArgumentException(
          "write a charset's name, such as windows-1252, iso-8859-1 or utf-16le", unknown);
    }
  }
}
