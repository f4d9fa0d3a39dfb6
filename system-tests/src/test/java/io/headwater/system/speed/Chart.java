package io.headwater.system.speed;

import java.util.ArrayList;
import java.util.List;

/** Groups of horizontal bars on one scale, as SVG. */
final class Chart {
  private static final int WIDTH = 800;
  private static final int BARS_FROM = 260;
  private static final int LONGEST_BAR = 450;
  private static final int LINE = 20;

  private record Bar(int y, double value, String figure, boolean isOurs) {}

  private final StringBuilder labels = new StringBuilder();
  private final List<Bar> bars = new ArrayList<>();
  private int y = 28;

  Chart(String title) {
    labels.append(text(12, y, "font-size=\"16\" font-weight=\"bold\"", title));
  }

  void group(String name) {
    y += LINE + 10;
    labels.append(text(12, y, "font-weight=\"bold\"", name));
  }

  void bar(String name, double value, String figure, boolean isOurs) {
    y += LINE;
    labels.append(text(BARS_FROM - 8, y, "text-anchor=\"end\"", name));
    bars.add(new Bar(y, value, figure, isOurs));
  }

  String svg() {
    double largest = bars.stream().mapToDouble(Bar::value).max().orElse(1);
    StringBuilder svg = new StringBuilder();
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
        <rect width="100%%" height="100%%" fill="white"/>
        """
            .formatted(WIDTH, y + LINE));
    for (Bar bar : bars) {
      int length = (int) Math.ceil(LONGEST_BAR * bar.value() / largest);
      svg.append(
          "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"15\" fill=\"%s\"/>\n"
              .formatted(BARS_FROM, bar.y() - 12, length, bar.isOurs() ? "#0b6fa4" : "#a8b0b8"));
      svg.append(text(BARS_FROM + length + 6, bar.y(), "", bar.figure()));
    }
    return svg.append(labels).append("</svg>\n").toString();
  }

  private static String text(int x, int y, String attributes, String content) {
    return "<text x=\"%d\" y=\"%d\" %s>%s</text>\n".formatted(x, y, attributes, content);
  }
}
