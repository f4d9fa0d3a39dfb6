package io.headwater.system.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the samples out of the manual, so that tests run them as they are written. */
public final class Docs {
  private static final Pattern HEADING_OR_BLOCK =
      Pattern.compile("(?m)^#+ (.*)$|^```(\\w*)\n((?s:.*?))^```");

  /** A fenced block, and the nearest heading above it. */
  record Block(String heading, String text) {}

  private Docs() {}

  /** The page's fenced blocks in a language. */
  public static List<String> blocks(Path page, String language) throws IOException {
    return blocksWithHeadings(page, language).stream().map(Block::text).toList();
  }

  static List<Block> blocksWithHeadings(Path page, String language) throws IOException {
    List<Block> blocks = new ArrayList<>();
    String heading = "";
    for (Matcher found = HEADING_OR_BLOCK.matcher(Files.readString(page)); found.find(); ) {
      if (found.group(1) != null) {
        heading = found.group(1);
      } else if (found.group(2).equals(language)) {
        blocks.add(new Block(heading, found.group(3)));
      }
    }
    return blocks;
  }
}
