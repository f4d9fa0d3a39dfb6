package io.headwater.core.config;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * One entry of {@code include}.
 *
 * @param start the path up to the first name with a wildcard
 * @param globs the names from there on
 */
record IncludePattern(Path start, List<String> globs) {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  /** Hidden files, and what editors, patches and package managers leave beside a file. */
  private static final Pattern LEFTOVER =
      Pattern.compile(
          "(?is)[.#~].*|.*~|.*\\.(bak|sw[op]|orig|rej|tmp|old|new|save|(dpkg|ucf)-\\w+|rpm\\w+)");

  /** Throws IllegalArgumentException, with advice, if the text is no pattern. */
  static IncludePattern of(ConfigFile file, String text) {
    checkArgument(!text.contains("**"), "** is not read; write a * for each level of folders");
    checkArgument(!text.contains("\\"), "write / between folders");
    checkArgument(!text.contains("://"), "include reads files; fleet_config pulls a URL");
    List<String> names = List.of(text.split("/", -1));
    int plain = 0;
    while (plain < names.size() && !WILDCARD.matcher(names.get(plain)).find()) {
      plain++;
    }
    List<String> globs = names.subList(plain, names.size());
    String root = text.startsWith("/") ? "/" : "";
    Path start =
        file.resolve(root + String.join("/", names.subList(0, plain)) + (plain == 0 ? "." : ""));
    try {
      globs.forEach(glob -> start.getFileSystem().getPathMatcher("glob:" + glob));
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("a bracket is not closed", e);
    }
    return new IncludePattern(start, globs);
  }

  boolean hasWildcard() {
    return !globs.isEmpty();
  }

  Path path() {
    return start.resolve(String.join("/", globs));
  }

  /** The matches, by the bytes of their names. A wildcard takes no folder and no leftover. */
  List<Path> files(int most) throws IOException {
    List<Path> found = List.of(start);
    for (String glob : globs) {
      List<Path> next = new ArrayList<>();
      for (Path folder : found) {
        next.addAll(matches(folder, glob));
        if (next.size() > most) {
          throw new IOException("more than " + most + " files match");
        }
      }
      found = next;
    }
    return found.stream().filter(path -> !hasWildcard() || !Files.isDirectory(path)).toList();
  }

  private static List<Path> matches(Path folder, String glob) throws IOException {
    if (!WILDCARD.matcher(glob).find()) {
      Path path = folder.resolve(glob);
      return Files.exists(path, LinkOption.NOFOLLOW_LINKS) ? List.of(path) : List.of();
    }
    List<Path> matches = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      entries.forEach(matches::add);
    } catch (NoSuchFileException | NotDirectoryException none) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    matches.removeIf(path -> LEFTOVER.matcher(String.valueOf(path.getFileName())).matches());
    matches.sort(null);
    return matches;
  }
}
