package io.headwater.packaging;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Fills {@code lib/} with the jars, less their native libraries, and {@code native/} with those of
 * one architecture. A library is known by its header, so a new dependency needs no entry here.
 */
public final class Libraries {
  private static final Pattern NATIVE = Pattern.compile(".*\\.(so(_\\w+)?|a|dll|dylib|jnilib)");
  private static final Pattern NOT_GLIBC =
      Pattern.compile("(?i)musl|android|bsd|dragonfly|sunos|solaris");
  private static final Map<String, Integer> ELF_MACHINES = Map.of("amd64", 62, "arm64", 183);
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int ELF_MACHINE_OFFSET = 18;

  private final Path lib;
  private final Path natives;
  private final int machine;

  private Libraries(Path lib, Path natives, int machine) {
    this.lib = lib;
    this.natives = natives;
    this.machine = machine;
  }

  /** Takes the directory to fill, an architecture or {@code this-machine}, and the class path. */
  public static void main(String[] args) throws IOException {
    Path home = Path.of(args[0]);
    String architecture = args[1].equals("this-machine") ? thisMachine() : args[1];
    List<Path> jars = jars(args[2]);
    Path lib = Files.createDirectories(home.resolve("lib"));
    Integer machine = ELF_MACHINES.get(architecture);
    if (machine == null) {
      // On any other platform each library unpacks its own copy when it is loaded.
      for (Path jar : jars) {
        Files.copy(jar, lib.resolve(jar.getFileName()));
      }
    } else {
      Path natives = Files.createDirectories(home.resolve("native"));
      Files.writeString(natives.resolve("architecture"), architecture + "\n");
      Libraries libraries = new Libraries(lib, natives, machine);
      for (Path jar : jars) {
        libraries.add(jar);
      }
    }
    writeClassPath(lib.resolve("headwater.jar"), jars);
  }

  static List<Path> jars(String classPath) {
    return Pattern.compile(File.pathSeparator).splitAsStream(classPath).map(Path::of).toList();
  }

  private static String thisMachine() {
    return System.getProperty("os.name").equals("Linux")
        ? System.getProperty("os.arch").replace("aarch64", "arm64")
        : "other";
  }

  /** A wildcard's order would vary with the file system, and a class archive needs one order. */
  private static void writeClassPath(Path file, List<Path> jars) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        jars.stream().map(jar -> jar.getFileName().toString()).collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(file), manifest).close();
  }

  private void add(Path jar) throws IOException {
    Path copy = lib.resolve(jar.getFileName());
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      if (zip.stream().noneMatch(Libraries::isNative)) {
        Files.copy(jar, copy);
        return;
      }
      try (ZipOutputStream out =
          new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
        for (ZipEntry entry : Collections.list(zip.entries())) {
          if (!isNative(entry)) {
            keep(zip, entry, out);
          } else if (isForThisPackage(zip, entry)) {
            extract(zip, entry);
          }
        }
      }
    }
  }

  private static boolean isNative(ZipEntry entry) {
    return NATIVE.matcher(entry.getName()).matches();
  }

  private static void keep(ZipFile zip, ZipEntry entry, ZipOutputStream out) throws IOException {
    ZipEntry kept = new ZipEntry(entry.getName());
    kept.setTime(entry.getTime());
    out.putNextEntry(kept);
    try (InputStream in = zip.getInputStream(entry)) {
      in.transferTo(out);
    }
  }

  private boolean isForThisPackage(ZipFile zip, ZipEntry entry) throws IOException {
    try (InputStream in = zip.getInputStream(entry)) {
      byte[] start = Arrays.copyOf(in.readNBytes(ELF_MACHINE_OFFSET + 2), ELF_MACHINE_OFFSET + 2);
      ByteBuffer header = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
      return header.getInt(0) == ELF_MAGIC
          && header.getShort(ELF_MACHINE_OFFSET) == machine
          && !NOT_GLIBC.matcher(entry.getName()).find();
    }
  }

  /** Under the name that {@code System.loadLibrary} looks for. Two of one name fail the build. */
  private void extract(ZipFile zip, ZipEntry entry) throws IOException {
    String name = Path.of(entry.getName()).getFileName().toString();
    try (InputStream in = zip.getInputStream(entry)) {
      Files.copy(in, natives.resolve(name.replaceFirst("\\.so_\\w+$", ".so")));
    }
  }
}
