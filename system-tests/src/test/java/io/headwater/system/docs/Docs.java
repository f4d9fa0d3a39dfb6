package io.headwater.system.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the samples out of the manual, so that tests run them as they are written. */
public final class Docs {
  private Docs() {}

  /** The page's fenced blocks in a language. */
  public static List<String> blocks(Path page, String language) throws IOException {
    return Pattern.compile("(?sm)^```" + language + "\n(.*?)^```")
        .matcher(Files.readString(page))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
